cmake_minimum_required(VERSION 3.24)
file(STRINGS pyproject.toml release REGEX "^version = ")
string(REGEX MATCH "[0-9]+(\\.[0-9]+)*" release "${release}")
project(verbeam VERSION ${release} LANGUAGES CXX)

option(VERBEAM_WERROR "Treat compiler warnings as errors" OFF)
set(VERBEAM_CUDA AUTO CACHE STRING "Build the CUDA kernels: ON, OFF, or AUTO for when nvcc is found")
set_property(CACHE VERBEAM_CUDA PROPERTY STRINGS AUTO ON OFF)
option(VERBEAM_MODELS "Install the English models, which are under CC BY-SA" ON)
set(VERBEAM_MODULE_DIR "" CACHE PATH "Where to write the Python module; empty builds without Python")
string(COMPARE EQUAL "${VERBEAM_MODULE_DIR}" "${PROJECT_SOURCE_DIR}/pypkg/verbeam" in_checkout)
option(VERBEAM_EMULATOR "Build the GPU emulator, which the tests need" ${in_checkout})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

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

include(cmake/layers.cmake)
set(generated_dir ${PROJECT_BINARY_DIR}/generated)
include(cmake/english_tables.cmake)
set_source_files_properties(csrc/text/en/readings/english.cc
                            PROPERTIES INCLUDE_DIRECTORIES ${generated_dir})
if(NOT VERBEAM_MODELS)
  set_source_files_properties(csrc/text/en/style/commands.cc
                              PROPERTIES COMPILE_DEFINITIONS VERBEAM_WITHOUT_MODELS)
endif()

# These files run only where csrc/base/simd.h finds their instructions.
function(use_instructions source)
  set_source_files_properties(csrc/${source} PROPERTIES COMPILE_OPTIONS "${ARGN}"
                              SKIP_PRECOMPILE_HEADERS ON)
endfunction()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # It sees an overlap in "literal" + std::string where there is none (GCC bug 105329).
  file(GLOB grammar_sources csrc/text/en/writing/*.cc csrc/text/grammar/*.cc)
  set_source_files_properties(${grammar_sources} PROPERTIES COMPILE_OPTIONS -Wno-restrict)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  use_instructions(emissions/prune_avx2.cc -mavx2 -mf16c -mbmi -mbmi2)
  use_instructions(text/tagger/kernels/avx2.cc -mavx2)
  use_instructions(text/tagger/kernels/avx_vnni.cc -mavx2 -mavxvnni)
  use_instructions(text/tagger/kernels/avx512.cc -mavx512bw -mavx512vnni)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  use_instructions(text/tagger/kernels/dot_product.cc -march=armv8.2-a+dotprod)
endif()

set(present "")
set(with_cuda ${VERBEAM_CUDA})
if(VERBEAM_CUDA STREQUAL "AUTO")
  include(CheckLanguage)
  check_language(CUDA)
  set(with_cuda OFF)
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_version)
    if(nvcc_version MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12)
      set(with_cuda ON)
    endif()
  endif()
endif()
message(STATUS "verbeam: CUDA kernels ${with_cuda}")
if(with_cuda)
  # Machine code runs on the later GPUs of its major version; the driver compiles PTX for the rest.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  target_sources(verbeam_cuda PRIVATE csrc/cuda/gpu.cu)
  target_sources(verbeam_search_ctc PRIVATE csrc/search/ctc/cuda/kernels.cu)
  # CMake before 3.25.2 cannot ask nvcc for C++20, so what the kernels include keeps to C++17.
  set_target_properties(verbeam_cuda verbeam_search_ctc
                        PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden
                                   CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
  set_source_files_properties(csrc/search/ctc/cuda/kernels.cu
                              PROPERTIES COMPILE_OPTIONS "--fmad=false;--threads=0")
  # The static runtime looks for the driver on first use, so the module loads without one.
  target_link_libraries(verbeam_cuda INTERFACE $<LINK_ONLY:CUDA::cudart_static>)
  list(APPEND present VERBEAM_WITH_CUDA)
endif()
if(VERBEAM_EMULATOR)
  list(APPEND present VERBEAM_WITH_EMULATOR)
endif()
set_source_files_properties(csrc/cuda/absent.cc csrc/search/ctc/cuda/absent.cc
                            PROPERTIES COMPILE_DEFINITIONS "${present}")

include(cmake/c_api.cmake)

if(VERBEAM_MODULE_DIR)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS csrc/python/*.cc)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  target_link_libraries(_core PRIVATE verbeam_core)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${VERBEAM_MODULE_DIR})
  # All the native parts of the Python package: the module, and the C API beside it.
  add_custom_target(python_package ALL VERBATIM
                    COMMAND ${CMAKE_COMMAND} -E env --unset=DESTDIR
                            ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --config $<CONFIG>
                            --component c_api --prefix ${VERBEAM_MODULE_DIR})
  add_dependencies(python_package _core verbeam)
endif()
