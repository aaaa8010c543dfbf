selvage_add_layer(containers
  src/adapt.cpp
  src/box_places.cpp
  src/box_tree.cpp
  src/curve.cpp
  src/decompose.cpp
  src/entries.cpp
  src/field_shape.cpp
  src/geometry.cpp
  src/lattice.cpp
  src/layout.cpp
  src/levels.cpp
  src/make_patches.cpp
  src/rebalance.cpp
  src/staleness.cpp
  src/view_info.cpp)
target_link_libraries(selvage_containers PUBLIC Selvage::core)
