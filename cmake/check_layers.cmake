# Fails if a file of the core includes a layer that is not below its own. Each of `rules` is a layer
# and then those below it, parted by commas.

cmake_policy(VERSION 3.24)
cmake_path(SET csrc NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../csrc)

foreach(rule IN LISTS rules)
  string(REPLACE "," ";" visible ${rule})
  list(GET visible 0 layer)
  set(visible_from_${layer} ${visible})
endforeach()

function(layer_of path result)
  string(REGEX MATCH "^(search/[^/]+|[^/]+)/" folder ${path})
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE files RELATIVE ${csrc} ${csrc}/*.h ${csrc}/*.cc ${csrc}/*.cu)
list(FILTER files EXCLUDE REGEX "^(capi|include|python)/")
foreach(file IN LISTS files)
  layer_of(${file} layer)
  if(NOT DEFINED visible_from_${layer})
    message(FATAL_ERROR "csrc/${file} is in no layer of cmake/layers.cmake")
  endif()
  file(STRINGS ${csrc}/${file} includes REGEX "^#include \".*/")
  list(TRANSFORM includes REPLACE "^#include \"([^\"]*)\".*" "\\1")
  foreach(header IN LISTS includes)
    layer_of(${header} included)
    if(NOT included IN_LIST visible_from_${layer})
      message(SEND_ERROR "csrc/${file} includes ${header}, but ${included} is not below ${layer}")
    endif()
  endforeach()
endforeach()
