# cmake --install, and the Debian package that cpack makes from it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(packaging ${PROJECT_BINARY_DIR}/packaging)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/zeroset)

# What a program that links the static library needs as well, as plain linker arguments.
function(zeroset_flatten_libraries target result)
    get_target_property(libraries ${target} INTERFACE_LINK_LIBRARIES)
    foreach(library ${libraries})
        if(TARGET ${library})
            zeroset_flatten_libraries(${library} ${result})
        elseif(library MATCHES "^[-/]")
            list(APPEND ${result} ${library})
        elseif(library)
            list(APPEND ${result} -l${library})
        endif()
    endforeach()
    set(${result} ${${result}} PARENT_SCOPE)
endfunction()
zeroset_flatten_libraries(zeroset_dependencies static_libraries)
list(APPEND static_libraries -lstdc++)
target_link_libraries(zeroset_static INTERFACE "$<INSTALL_INTERFACE:${static_libraries}>")

# A project that fetches the source sees the same names as one that finds the package.
function(zeroset_publish target name)
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    add_library(zeroset::${name} ALIAS ${target})
    install(TARGETS ${target} EXPORT zeroset INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()
zeroset_publish(zeroset_shared zeroset)
zeroset_publish(zeroset_static static)
zeroset_publish(zeroset_shapes shapes)

install(TARGETS zeroset)
install(DIRECTORY include/zeroset TYPE INCLUDE)
install(FILES ${shapes_header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/zeroset)
install(DIRECTORY docs examples TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
foreach(package fonts-dejavu-core glslang-dev spirv-tools) # what the binaries hold of others' work
    install(FILES /usr/share/doc/${package}/copyright TYPE DOC RENAME copyright.${package} OPTIONAL)
endforeach()

install(EXPORT zeroset NAMESPACE zeroset:: FILE zeroset-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(${packaging}/zeroset-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${packaging}/zeroset-config-version.cmake DESTINATION ${package_folder})

# Paths start from the file itself, so that the prefix may be chosen when installing, and moved.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN static_libraries " " pc_private)
configure_file(packaging/zeroset.pc.in ${packaging}/zeroset.pc @ONLY)
install(FILES ${packaging}/zeroset.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_custom_command(OUTPUT ${packaging}/zeroset.1
    COMMAND ${CMAKE_COMMAND} -DZEROSET=$<TARGET_FILE:zeroset> -DOUTPUT=${packaging}/zeroset.1
            -P ${PROJECT_SOURCE_DIR}/packaging/manual.cmake
    DEPENDS zeroset packaging/manual.cmake packaging/zeroset.1.in
    VERBATIM)
add_custom_target(zeroset_manual ALL DEPENDS ${packaging}/zeroset.1)
install(FILES ${packaging}/zeroset.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/zeroset.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME zeroset)
install(FILES packaging/zeroset.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions RENAME _zeroset)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The zeroset project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "See, check, print and ship signed distance functions written in GLSL")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, mesa-vulkan-drivers | vulkan-icd, fonts-wqy-microhei | fonts-noto-cjk")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ffmpeg, libsdl2-2.0-0")
if(PROJECT_IS_TOP_LEVEL)
    include(CPack)
endif()
