cmake_minimum_required(VERSION 3.22)
project(zeroset VERSION 0.1.0 LANGUAGES C CXX) # C++ for glslang's runtime and its exceptions

option(ZEROSET_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ZEROSET_WERROR "Treat warnings as errors" OFF)
option(ZEROSET_FUZZ "Build the fuzzers, which need clang and ZEROSET_SANITIZE" OFF)
set(ZEROSET_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
# Results are the same bits everywhere only if the compiler fuses nothing by itself.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wconversion -Wshadow -Wvla
                    $<$<BOOL:${ZEROSET_WERROR}>:-Werror>)
# Where GCC 12 pairs up two conversions from double to float and back, it drops their rounding.
add_compile_options($<$<COMPILE_LANG_AND_ID:C,GNU>:-fno-tree-slp-vectorize>)
if(ZEROSET_SANITIZE)
    add_compile_options(-fsanitize=${ZEROSET_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${ZEROSET_SANITIZE})
endif()

include(cmake/embed.cmake)
include(cmake/dependencies.cmake)
include(cmake/library.cmake)
include(cmake/command.cmake)
include(cmake/shapes_header.cmake)
include(cmake/install.cmake)

if(ZEROSET_TESTS AND ZEROSET_VULKAN)
    enable_testing()
    add_subdirectory(tests)
    include(cmake/bench.cmake)
endif()
