cmake_minimum_required(VERSION 3.24)
project(verbeam LANGUAGES CXX)

option(VERBEAM_WERROR "Treat compiler warnings as errors" OFF)
set(VERBEAM_MODULE_DIR "" CACHE PATH "Where to write the Python module; empty builds the core alone")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${VERBEAM_WERROR})
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# A fused multiply-add rounds differently, and every back end must give the same scores.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-ffp-contract=off;-fno-math-errno>")

find_package(Threads REQUIRED)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS csrc/*.cc)
list(FILTER core_sources EXCLUDE REGEX "/csrc/python/[^/]*$")
add_library(verbeam_core STATIC ${core_sources})
target_include_directories(verbeam_core PUBLIC csrc)
target_link_libraries(verbeam_core PUBLIC Threads::Threads)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(csrc/emissions/prune_avx2.cc
                              PROPERTIES COMPILE_OPTIONS "-mavx2;-mf16c;-mbmi;-mbmi2")
endif()

if(VERBEAM_MODULE_DIR)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS csrc/python/*.cc)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  target_link_libraries(_core PRIVATE verbeam_core)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${VERBEAM_MODULE_DIR})
endif()
