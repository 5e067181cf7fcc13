# Everything that the library links, as the one target zeroset_dependencies.
include(CMakeDependentOption)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
find_library(ISAL_LIBRARY isal REQUIRED)

add_library(zeroset_dependencies INTERFACE)
target_link_libraries(zeroset_dependencies INTERFACE Threads::Threads m ${ISAL_LIBRARY} ${CMAKE_DL_LIBS})

pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)
target_link_libraries(zeroset_dependencies INTERFACE PkgConfig::ZIP)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    find_library(ZYDIS_LIBRARY Zydis REQUIRED)
    target_link_libraries(zeroset_dependencies INTERFACE ${ZYDIS_LIBRARY})
endif()

# glslang's archives need one another in a circle, and newer releases have merged some of them.
find_library(GLSLANG_LIBRARY glslang REQUIRED)
find_path(GLSLANG_INCLUDE_DIR glslang/Include/glslang_c_interface.h REQUIRED)
cmake_path(GET GLSLANG_LIBRARY PARENT_PATH glslang_folder)
set(glslang_archives ${GLSLANG_LIBRARY})
foreach(name glslang-default-resource-limits SPIRV MachineIndependent GenericCodeGen OSDependent OGLCompiler
             SPIRV-Tools-opt SPIRV-Tools)
    find_library(GLSLANG_${name}_LIBRARY ${name} PATHS ${glslang_folder} NO_DEFAULT_PATH) # never two releases
    if(GLSLANG_${name}_LIBRARY)
        list(APPEND glslang_archives ${GLSLANG_${name}_LIBRARY})
    endif()
endforeach()
if(GLSLANG_LIBRARY MATCHES "\\.a$")
    list(JOIN glslang_archives "," glslang_archives)
    set(glslang_archives "-Wl,--start-group,${glslang_archives},--end-group")
endif()
target_include_directories(zeroset_dependencies SYSTEM INTERFACE ${GLSLANG_INCLUDE_DIR})
target_link_libraries(zeroset_dependencies INTERFACE ${glslang_archives})

# Only Vulkan's headers are needed: its loader is opened at run time.
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_core.h)
cmake_dependent_option(ZEROSET_VULKAN "Run on GPUs, and run whole shaders" ON VULKAN_INCLUDE_DIR OFF)
if(ZEROSET_VULKAN)
    target_include_directories(zeroset_dependencies SYSTEM INTERFACE ${VULKAN_INCLUDE_DIR})
else()
    message(NOTICE "zeroset: building without Vulkan, so with no GPU, whole shaders or tests")
endif()

# Shadertoy's JSON, and the pictures of its channels.
pkg_check_modules(PICTURES REQUIRED IMPORTED_TARGET libpng libjpeg)
target_link_libraries(zeroset_dependencies INTERFACE PkgConfig::JANSSON PkgConfig::PICTURES)

# Plots carry their fonts, so they look the same everywhere. Fontconfig finds the characters that those lack.
pkg_check_modules(FONTS REQUIRED IMPORTED_TARGET freetype2 fontconfig)
target_link_libraries(zeroset_dependencies INTERFACE PkgConfig::FONTS)
set(font_folders fonts fonts/truetype/dejavu fonts/TTF fonts/dejavu fonts/dejavu-sans-fonts fonts/dejavu-sans-mono-fonts)
find_file(ZEROSET_PLAIN_FONT DejaVuSans.ttf PATHS /usr/share ${CMAKE_PREFIX_PATH} PATH_SUFFIXES ${font_folders} REQUIRED)
find_file(ZEROSET_CODE_FONT DejaVuSansMono.ttf PATHS /usr/share ${CMAKE_PREFIX_PATH} PATH_SUFFIXES ${font_folders} REQUIRED)
