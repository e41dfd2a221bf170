# The core's layers. Each is a folder of csrc and a target, and may include only itself and the
# layers below it: check_layers.cmake stops the build otherwise.

set(layer_targets "")
set(layer_rules "")

# add_layer(FOLDER [BELOW...]). It takes in the subfolders that are not layers of their own.
function(add_layer folder)
  string(REPLACE "/" "_" target verbeam_${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS csrc/${folder}/*.cc)
  if(folder STREQUAL "search")
    file(GLOB sources CONFIGURE_DEPENDS csrc/search/*.cc)
  endif()
  if(NOT VERBEAM_EMULATOR)
    list(FILTER sources EXCLUDE REGEX "/cuda/emulator/[^/]*$")
  endif()
  add_library(${target} STATIC ${sources})
  set(visible ${folder})
  foreach(below IN LISTS ARGN)
    string(REPLACE "/" "_" below verbeam_${below})
    get_target_property(inherited ${below} VISIBLE_LAYERS)
    list(APPEND visible ${inherited})
    target_link_libraries(${target} PUBLIC ${below})
  endforeach()
  list(REMOVE_DUPLICATES visible)
  set_target_properties(${target} PROPERTIES VISIBLE_LAYERS "${visible}" OPTIMIZE_DEPENDENCIES ON)
  list(JOIN visible "," rule)
  set(layer_targets ${layer_targets} ${target} PARENT_SCOPE)
  set(layer_rules ${layer_rules} ${rule} PARENT_SCOPE)
endfunction()

add_layer(base)
add_layer(cuda base)
add_layer(lm base)
add_layer(lexicon lm)
add_layer(biasing lexicon)
add_layer(emissions cuda)
add_layer(text lm emissions)
add_layer(scorer biasing text)
add_layer(search scorer emissions)
add_layer(search/ctc search)
add_layer(search/transducer search)
add_layer(search/align search/ctc)
add_layer(search/logits scorer)

target_include_directories(verbeam_base PUBLIC csrc)
target_link_libraries(verbeam_base PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_custom_target(check_layers VERBATIM
                  COMMAND ${CMAKE_COMMAND} "-Drules=${layer_rules}"
                          -P ${CMAKE_CURRENT_LIST_DIR}/check_layers.cmake)

# All the layers, for the bindings.
add_library(verbeam_core INTERFACE)
target_link_libraries(verbeam_core INTERFACE ${layer_targets})
set_target_properties(verbeam_core PROPERTIES LAYER_TARGETS "${layer_targets}")
add_dependencies(verbeam_core check_layers)
