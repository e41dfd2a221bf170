# The core under a sanitizer, with its tests and, under "address", the fuzz targets. Needs Clang.
cmake_minimum_required(VERSION 3.24)
project(verbeam_native LANGUAGES CXX)

set(SANITIZER address CACHE STRING "address (which brings UBSan and coverage), or thread")
cmake_path(SET root NORMALIZE "${PROJECT_SOURCE_DIR}/../..")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(SANITIZER STREQUAL "address")
  set(sanitize -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
               -fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/ubsan-ignorelist.txt)
else()
  set(sanitize -fsanitize=thread)
endif()
# The library's assertions catch an index that leaves a span but not its allocation.
add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS ${sanitize})
add_link_options(${sanitize})

set(VERBEAM_CUDA OFF CACHE STRING "")
set(VERBEAM_EMULATOR ON CACHE BOOL "")
set(VERBEAM_WERROR ON CACHE BOOL "")
add_subdirectory(${root} core EXCLUDE_FROM_ALL)
# Parsing these again for each file would take a third of the build.
target_precompile_headers(verbeam_base PRIVATE <algorithm> <array> <cmath> <functional> <map>
                          <memory> <mutex> <optional> <span> <sstream> <unordered_map> <vector>)
get_target_property(layers verbeam_core LAYER_TARGETS)
list(REMOVE_ITEM layers verbeam_base)
foreach(layer IN LISTS layers)
  target_precompile_headers(${layer} REUSE_FROM verbeam_base)
endforeach()

# Inlined whole and instrumented, the search takes minutes to compile.
set_source_files_properties(${root}/csrc/search/ctc/search_cpu.cc TARGET_DIRECTORY verbeam_base
                            PROPERTIES COMPILE_DEFINITIONS flatten=)

add_library(support STATIC toy_speech.cc toy_text.cc)
target_include_directories(support PUBLIC ${root})
target_compile_definitions(support PUBLIC VERBEAM_ROOT="${root}")
target_link_libraries(support PUBLIC verbeam_core)

add_executable(layers_check ${root}/tests/formatting/layers_check.cc)
target_compile_options(layers_check PRIVATE -ffp-contract=off)
target_link_libraries(layers_check PRIVATE verbeam_core)

find_package(GTest REQUIRED)
file(GLOB test_sources CONFIGURE_DEPENDS *_test.cc ${root}/csrc/capi/*.cc)
add_executable(native_tests ${test_sources})
target_link_libraries(native_tests PRIVATE support GTest::gtest_main)
target_include_directories(native_tests PRIVATE ${root}/csrc/include)
target_compile_definitions(native_tests PRIVATE VERBEAM_RELEASE="")
# These would take longer to optimize than to run.
target_compile_options(native_tests PRIVATE -O0)

if(SANITIZER STREQUAL "address")
  add_subdirectory(${root}/fuzz fuzz)
endif()
