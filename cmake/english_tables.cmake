# Turns the normalizer's word lists into string literals for english.cc. It also runs alone:
#   cmake -Dgenerated_dir=FOLDER -P cmake/english_tables.cmake

cmake_policy(VERSION 3.24)
file(GLOB tables ${CMAKE_CURRENT_LIST_DIR}/../csrc/text/en/tables/*.tsv)
set(literals "")
foreach(table IN LISTS tables)
  file(READ ${table} rows)
  string(APPEND literals "R\"tsv(${rows})tsv\",\n")
endforeach()
# This leaves an unchanged file alone, so nothing is compiled again.
file(CONFIGURE OUTPUT ${generated_dir}/english_tables.inc CONTENT "@literals@" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
