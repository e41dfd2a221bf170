# Part of tests/native, which sets the sanitizers.
add_library(fuzz_support OBJECT exercise.cc guarded_mappings.cc)
target_link_libraries(fuzz_support PUBLIC support)

foreach(name arpa kenlm stored lexicon tags tagger grammar style align)
  add_executable(fuzz_${name} ${name}.cc)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer LINKER:--wrap=mmap,--wrap=munmap)
endforeach()
