# Each bench/NAME.c is the program bench_NAME, which may look inside the library.
file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.c)
foreach(file ${benchmarks})
    cmake_path(GET file STEM name)
    add_executable(bench_${name} EXCLUDE_FROM_ALL ${file})
    target_include_directories(bench_${name} PRIVATE src)
    target_link_libraries(bench_${name} PRIVATE zeroset_static m)
endforeach()
