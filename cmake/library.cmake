# libzeroset, shared and static, from one set of objects.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(FILTER sources EXCLUDE REGEX "src/backend/x86/")
endif()
if(ZEROSET_VULKAN)
    list(FILTER sources EXCLUDE REGEX "/without_vulkan\\.c$")
else()
    list(FILTER sources EXCLUDE REGEX "src/(backend/(gpu|vulkan)|passes/|render/gpu)[^/]*$")
    list(APPEND sources src/passes/load.c src/passes/without_vulkan.c)
endif()
set_source_files_properties(src/backend/x86/interpreter_avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
set_source_files_properties(src/backend/x86/interpreter_avx512.c PROPERTIES COMPILE_OPTIONS "-mavx512dq;-mavx512vl;-mfma")
if(ZEROSET_SANITIZE MATCHES undefined)
    # With a check on each pointer, the interpreter takes six times as long to compile.
    set(interpreters ${sources})
    list(FILTER interpreters INCLUDE REGEX "/interpreter_[^/]*$")
    set_property(SOURCE ${interpreters} APPEND PROPERTY COMPILE_OPTIONS
                 -fno-sanitize=alignment,null,object-size,pointer-overflow)
endif()
if(ZEROSET_FUZZ)
    # Only the parsers guide the fuzzers, so that the same build runs the tests at full speed.
    set(parsers ${sources})
    list(FILTER parsers INCLUDE REGEX "src/(formats|source|passes)/[^/]*$")
    set_property(SOURCE ${parsers} APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
endif()
add_library(zeroset_objects OBJECT ${sources})
target_include_directories(zeroset_objects PUBLIC include src ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(zeroset_objects PRIVATE ZS_VERSION="${PROJECT_VERSION}")
target_link_libraries(zeroset_objects PRIVATE zeroset_dependencies)

add_library(zeroset_shared SHARED $<TARGET_OBJECTS:zeroset_objects>)
add_library(zeroset_static STATIC $<TARGET_OBJECTS:zeroset_objects>)
foreach(library zeroset_shared zeroset_static)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME zeroset)
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:zeroset_dependencies>)
endforeach()
set_target_properties(zeroset_shared PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}) # option structs grow
target_link_options(zeroset_shared PRIVATE LINKER:--exclude-libs,ALL)
if(NOT ZEROSET_SANITIZE) # whose runtime is the program's to bring
    target_link_options(zeroset_shared PRIVATE LINKER:--no-undefined)
endif()

# The renderer's GLSL is compiled now, so that drawing a .vm never starts glslang.
set(render_spirv ${PROJECT_BINARY_DIR}/generated/embedded/render_spirv.h)
add_custom_command(OUTPUT ${render_spirv}
    COMMAND ${GLSLANG_VALIDATOR} --quiet -V -Od --keep-uncalled --vn zs_render_spirv -o ${render_spirv}
            ${PROJECT_SOURCE_DIR}/shaders/cpu.comp
    DEPENDS shaders/cpu.comp shaders/lighting.glsl shaders/rays.glsl
    VERBATIM)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated/embedded)
target_sources(zeroset_objects PRIVATE ${render_spirv})

# The shape library is its files in order of name.
file(GLOB shape_files CONFIGURE_DEPENDS shapes/*.glsl)
set(shape_text ${PROJECT_BINARY_DIR}/generated/shapes.glsl)
add_custom_command(OUTPUT ${shape_text} COMMAND ${CMAKE_COMMAND} -E cat ${shape_files} > ${shape_text}
    DEPENDS ${shape_files} VERBATIM)
zeroset_embed(shapes ${shape_text})
zeroset_embed(lighting shaders/lighting.glsl)
zeroset_embed(rays shaders/rays.glsl)
zeroset_embed(gpu_bindings shaders/gpu_bindings.glsl)
zeroset_embed(gpu_interpreter shaders/interpreter.glsl)
zeroset_embed(gpu_kernel shaders/gpu.comp)
zeroset_embed(shadertoy shaders/shadertoy.glsl)
zeroset_embed(pass_head src/passes/head.glsl)
zeroset_embed(plain_font ${ZEROSET_PLAIN_FONT})
zeroset_embed(code_font ${ZEROSET_CODE_FONT})
