# Each FOLDER/test_NAME.c is the cmocka program test_FOLDER_NAME, which ctest calls FOLDER/NAME. Other sources
# here are support code that every test may use. Each FOLDER/test_NAME.sh runs with the command as its argument.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Every program holds glslang, which the default linker takes seconds over.
include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=lld HAVE_LLD)
add_link_options($<$<BOOL:${HAVE_LLD}>:-fuse-ld=lld>)

file(GLOB_RECURSE support RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.c)
file(GLOB_RECURSE tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS test_*.c test_*.sh)
list(FILTER support EXCLUDE REGEX "(^|/)test_[^/]*$|^(arm|fuzz)/")

add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC . ../src ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(test_support PUBLIC TEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           PRIVATE TEST_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(test_support PUBLIC zeroset_static zeroset_dependencies PkgConfig::CMOCKA)

foreach(file ${tests})
    string(REGEX REPLACE "test_([^/]*)\\.[a-z]+$" "\\1" name ${file})
    if(file MATCHES "\\.sh$")
        add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/zeroset)
    else()
        string(MAKE_C_IDENTIFIER test_${name} target)
        add_executable(${target} ${file})
        target_link_libraries(${target} PRIVATE test_support)
        add_dependencies(${target} zeroset)
        add_test(NAME ${name} COMMAND ${target})
    endif()
    set_tests_properties(${name} PROPERTIES TIMEOUT 600
                         ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.txt:print_suppressions=0)
endforeach()

if(ZEROSET_FUZZ)
    add_subdirectory(fuzz)
endif()

# Every public header compiles alone, as C and as C++.
file(GLOB headers RELATIVE ${PROJECT_SOURCE_DIR}/include CONFIGURE_DEPENDS ../include/zeroset/*.h)
add_library(test_headers OBJECT)
target_include_directories(test_headers PRIVATE ../include)
target_compile_options(test_headers PRIVATE -pedantic-errors)
foreach(header ${headers})
    foreach(extension c cpp)
        set(source ${CMAKE_CURRENT_BINARY_DIR}/${header}.${extension})
        file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n")
        target_sources(test_headers PRIVATE ${source})
    endforeach()
endforeach()

# The examples use the shared library, as a user's program would.
file(GLOB examples CONFIGURE_DEPENDS ../examples/*.c)
foreach(file ${examples})
    cmake_path(GET file STEM name)
    add_executable(example_${name} ${file})
    target_link_libraries(example_${name} PRIVATE zeroset_shared m)
    add_test(NAME examples/${name} COMMAND example_${name})
endforeach()
