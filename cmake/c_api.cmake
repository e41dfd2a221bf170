# The shared library behind verbeam.h, and its relocatable CMake package.
#
# The install component `c_api` holds all that a consumer needs. `c_api_extras` adds what the
# Python package cannot hold or has already: a symbolic link, the English models and the licences.

if(VERBEAM_MODULE_DIR)
  set(CMAKE_INSTALL_LIBDIR lib)  # where verbeam.cmake_dir() looks
  set(CMAKE_INSTALL_MESSAGE NEVER)
endif()
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

file(GLOB capi_sources CONFIGURE_DEPENDS csrc/capi/*.cc)
add_library(verbeam SHARED ${capi_sources})
add_library(verbeam::verbeam ALIAS verbeam)
target_link_libraries(verbeam PRIVATE verbeam_core ${CMAKE_DL_LIBS})
target_include_directories(verbeam PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/csrc/include>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_source_files_properties(csrc/capi/version.cc
                            PROPERTIES COMPILE_DEFINITIONS VERBEAM_RELEASE="${PROJECT_VERSION}")
# It rises only when a program that was built against an older verbeam.h would break.
set_target_properties(verbeam PROPERTIES SOVERSION 1)
if(APPLE)
  target_link_options(verbeam PRIVATE "LINKER:-exported_symbol,_verbeam_*")
else()
  # Hidden visibility alone would still export the standard library's templates. The pool's
  # threads outlive a dlclose(), so the code must stay.
  set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  target_link_options(verbeam PRIVATE "LINKER:--version-script=${exports}" LINKER:-z,nodelete)
  set_target_properties(verbeam PROPERTIES LINK_DEPENDS ${exports})
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/verbeam)
install(TARGETS verbeam EXPORT verbeam LIBRARY COMPONENT c_api NAMELINK_COMPONENT c_api_extras)
install(DIRECTORY csrc/include/verbeam TYPE INCLUDE COMPONENT c_api)
install(EXPORT verbeam NAMESPACE verbeam:: FILE verbeamConfig.cmake DESTINATION ${package_dir}
        COMPONENT c_api)
write_basic_package_version_file(verbeamConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/verbeamConfigVersion.cmake DESTINATION ${package_dir}
        COMPONENT c_api)
install(FILES LICENSE NOTICE TYPE DOC COMPONENT c_api_extras)
if(VERBEAM_MODELS)
  # The library looks for them relative to itself.
  install(FILES pypkg/verbeam/models/lm-en.packed pypkg/verbeam/models/NOTICE
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/verbeam COMPONENT c_api_extras)
  install(DIRECTORY pypkg/verbeam/models/tagger-en DESTINATION ${CMAKE_INSTALL_LIBDIR}/verbeam
          COMPONENT c_api_extras)
endif()
