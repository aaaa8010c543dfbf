# The examples start MPI themselves, as an application does.
if(NOT Selvage_ENABLE_MPI)
  return()
endif()

foreach(name IN ITEMS heat particles pic)
  add_executable(${name} ${name}/${name}.cpp)
  target_link_libraries(${name} PRIVATE Selvage::selvage)
endforeach()
