# Everything that the library links, as the one target zeroset_dependencies.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)

add_library(zeroset_dependencies INTERFACE)
target_link_libraries(zeroset_dependencies INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    find_library(ZYDIS_LIBRARY Zydis REQUIRED)
    target_link_libraries(zeroset_dependencies INTERFACE ${ZYDIS_LIBRARY})
endif()
