selvage_require(GTest Selvage_ENABLE_TESTS CONFIG)

add_library(selvage_test_support OBJECT support/activity.cpp support/main.cpp support/mock_spaces.cpp)
target_include_directories(selvage_test_support PUBLIC . ../tools)
target_link_libraries(selvage_test_support PUBLIC Selvage::selvage GTest::gmock)
if(Selvage_ENABLE_MPI)
  target_sources(selvage_test_support PRIVATE support/mpi_calls.cpp)
endif()

# Reading Kokkos's and GoogleTest's headers is most of a small file's time, so files are batched.
set_target_properties(selvage_test_support PROPERTIES UNITY_BUILD ON)

set(folders_of_comm comm/transport comm/pattern comm/setup)
set(folders_of_exchanges comm/runtime comm/halo comm/exchange)
set(folders_of_indices comm/index comm/lattice)
set(folders_of_selvage_halo tools)

# Builds the files of one folder as test_<folder>, and runs it on each of the given rank counts.
function(selvage_add_test_folder folder)
  set(folders ${folder})
  if(folders_of_${folder})
    set(folders ${folders_of_${folder}})
  endif()
  list(TRANSFORM folders APPEND /*_test.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${folders})
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE selvage_test_support)
  set_target_properties(test_${folder} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  # The library's own loops are already compiled, and optimising test code would take minutes.
  if(NOT folder STREQUAL "core" AND CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT Kokkos_ENABLE_CUDA)
    target_compile_options(test_${folder} PRIVATE -Og)
  endif()
  selvage_add_parallel_test(${folder} RANKS ${ARGN}
                            COMMAND test_${folder} --gtest_filter=-ReferenceData.*:Heavy.*:Scale.*)
endfunction()

selvage_add_test_folder(core 1)
selvage_add_test_folder(containers 1)
selvage_add_test_folder(comm 1 2 3 4)
selvage_add_parallel_test(scale RANKS 1 COMMAND test_comm --gtest_filter=Scale.* PROPERTIES LABELS large)
selvage_add_test_folder(exchanges 1 2 3 4)
selvage_add_parallel_test(random_options RANKS 8 COMMAND test_exchanges --gtest_filter=RandomOptions*)
selvage_add_parallel_test(heavy RANKS 2 COMMAND test_exchanges --gtest_filter=Heavy.* PROPERTIES LABELS large)
selvage_add_test_folder(indices 1 2 3 4)
selvage_add_parallel_test(owners RANKS 7 COMMAND test_indices --gtest_filter=Owners.*)
selvage_add_test_folder(threads 1)
selvage_add_test_folder(manual 1 3)

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT Kokkos_ENABLE_CUDA)
  add_library(does_not_compile OBJECT EXCLUDE_FROM_ALL misuse/does_not_compile.cpp)
  target_link_libraries(does_not_compile PRIVATE Selvage::comm)
  set_target_properties(does_not_compile PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  selvage_add_test(compiler_messages COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/misuse/messages_test.sh"
    "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --target does_not_compile PROPERTIES LABELS large)
endif()

# The tests above go through shared memory. Here they go by MPI alone, and by both at once.
if(Selvage_ENABLE_MPI)
  foreach(folder IN ITEMS comm exchanges indices)
    set(command test_${folder} --gtest_filter=-Heavy.*:Scale.*)
    selvage_add_parallel_test(${folder}.messages RANKS 2 COMMAND ${command}
                              PROPERTIES ENVIRONMENT_MODIFICATION SELVAGE_SHARED_MIB=set:0)
    selvage_add_parallel_test(${folder}.mixed RANKS 3 COMMAND ${command}
                              PROPERTIES ENVIRONMENT_MODIFICATION SELVAGE_SHARED_RANKS=set:2)
  endforeach()
endif()

if(Selvage_ENABLE_KOKKOS_KERNELS)
  selvage_add_test_folder(algebra 1 2 3 4)
  target_sources(test_algebra PRIVATE ../examples/cg/matrix_market.cpp)
  target_include_directories(test_algebra PRIVATE ../examples)
  target_compile_definitions(test_algebra PRIVATE SELVAGE_REFERENCE_DATA="${Selvage_REFERENCE_DATA}")
  # Only so that clang-tidy sees them. The install lane builds and runs them.
  add_library(outside_programs OBJECT EXCLUDE_FROM_ALL package/algebra.cpp package/comm.cpp package/core.cpp)
  target_link_libraries(outside_programs PRIVATE Selvage::selvage)
  set_target_properties(outside_programs PROPERTIES UNITY_BUILD OFF)
  selvage_add_parallel_test(algebra.reference_data RANKS 1 2 3 4
    COMMAND test_algebra --gtest_filter=ReferenceData.* PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")
endif()

add_executable(test_lifetimes lifetimes/outlive_finalize.cpp)
target_include_directories(test_lifetimes PRIVATE . ../tools)
target_sources(test_lifetimes PRIVATE support/mock_spaces.cpp)
target_link_libraries(test_lifetimes PRIVATE Selvage::selvage)
set_target_properties(test_lifetimes PROPERTIES UNITY_BUILD ON)
selvage_add_parallel_test(lifetimes RANKS 1 2 COMMAND test_lifetimes)

if(Selvage_ENABLE_TOOLS)
  selvage_add_test_folder(selvage_halo 1 2 3 4)
  target_link_libraries(test_selvage_halo PRIVATE selvage_tool)
  target_compile_definitions(test_selvage_halo PRIVATE
    SELVAGE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/tools/fixtures")
  selvage_add_parallel_test(reference_data RANKS 1 2 3 4
    COMMAND test_selvage_halo --gtest_filter=ReferenceData.*
    PROPERTIES LABELS large SKIP_REGULAR_EXPRESSION "SKIPPED")

  selvage_add_parallel_test(selvage_info RANKS 1 2 COMMAND selvage-info
    PROPERTIES PASS_REGULAR_EXPRESSION "devices in use: [12].*Rank 0 .*MiB free.*Buffers")

  selvage_launcher(launcher 2)
  selvage_add_test(selvage_halo.command COMMAND
    "${CMAKE_CURRENT_SOURCE_DIR}/tools/command_test.sh" ${launcher} $<TARGET_FILE:selvage-halo>)
endif()

if(Selvage_ENABLE_FUZZER)
  add_executable(fuzz_box_file fuzz/box_file.cpp ../tools/selvage_halo/box_file.cpp)
  target_include_directories(fuzz_box_file PRIVATE ../tools ../core/include ../containers/include)
  target_link_libraries(fuzz_box_file PRIVATE Kokkos::kokkos)
  add_executable(fuzz_matrix_market fuzz/matrix_market.cpp ../examples/cg/matrix_market.cpp)
  target_include_directories(fuzz_matrix_market PRIVATE ../examples)
  set(fuzzing -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  foreach(target IN ITEMS fuzz_box_file fuzz_matrix_market)
    target_compile_features(${target} PRIVATE cxx_std_20)
    target_compile_options(${target} PRIVATE ${fuzzing})
    target_link_options(${target} PRIVATE ${fuzzing})
  endforeach()
endif()

if(Selvage_ENABLE_EXAMPLES AND Selvage_ENABLE_MPI)
  selvage_launcher(launcher RANKS)
  selvage_add_test(example.heat COMMAND
    "${CMAKE_CURRENT_SOURCE_DIR}/same_output_test.sh" ${launcher} $<TARGET_FILE:heat> 25 40)

  selvage_add_parallel_test(example.porting RANKS 1 3 8 COMMAND porting)
  selvage_add_parallel_test(example.pic RANKS 1 3 COMMAND pic)
  selvage_add_parallel_test(example.particles RANKS 1 3 COMMAND particles)
  selvage_add_parallel_test(example.lattice RANKS 1 2 3 5 COMMAND lattice 6 8)

  if(Selvage_ENABLE_KOKKOS_KERNELS)
    selvage_launcher(launcher 2)
    selvage_add_test(algebra.cg.command COMMAND
      "${CMAKE_CURRENT_SOURCE_DIR}/algebra/cg_test.sh" ${launcher} $<TARGET_FILE:cg>)
    foreach(matrix IN ITEMS 1138_bus bcsstk13)
      set(file "${Selvage_REFERENCE_DATA}/matrices/${matrix}.mtx")
      selvage_add_parallel_test(algebra.cg.${matrix} RANKS 1 2 3 4 COMMAND cg "${file}"
                                PROPERTIES SKIP_REGULAR_EXPRESSION "cannot be read")
    endforeach()
  endif()
endif()

get_directory_property(algebra_tests TESTS)
list(FILTER algebra_tests INCLUDE REGEX "^algebra")
set_property(TEST ${algebra_tests} APPEND PROPERTY LABELS algebra)

selvage_add_test(docs.snippets COMMAND "${CMAKE_COMMAND}" "-Droot=${PROJECT_SOURCE_DIR}"
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/snippets_test.cmake")
