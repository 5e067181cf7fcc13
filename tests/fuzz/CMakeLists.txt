# Each folder NAME holds the seeds and the past findings of the fuzzer NAME.c. Its test runs those, and goes on
# from them briefly. For a long run: build/tests/fuzz/fuzz_NAME -max_total_time=600 NEW_FOLDER tests/fuzz/NAME
add_library(fuzz_support OBJECT fuzz.c)
target_include_directories(fuzz_support PUBLIC ../../src)
target_link_libraries(fuzz_support PUBLIC zeroset_static zeroset_dependencies)

function(zeroset_fuzzer name runs)
    add_executable(fuzz_${name} ${name}.c)
    target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer ${ARGN})
    file(GLOB seeds CONFIGURE_DEPENDS ${name}/*)
    list(JOIN seeds "," seeds)
    add_test(NAME fuzz/${name} COMMAND fuzz_${name} -seed=1 -runs=${runs} -timeout=60 -seed_inputs=${seeds})
endfunction()

zeroset_fuzzer(csv 2000)
zeroset_fuzzer(graph 100)
zeroset_fuzzer(json 5000)
zeroset_fuzzer(npy 3000)
zeroset_fuzzer(source 100)
zeroset_fuzzer(tokens 500 LINKER:--wrap=zs_glsl_compile)
zeroset_fuzzer(vm 2000)
