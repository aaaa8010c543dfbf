selvage_require(GTest Selvage_ENABLE_TESTS CONFIG)

add_library(selvage_test_support OBJECT support/activity.cpp support/main.cpp support/mock_spaces.cpp)
target_include_directories(selvage_test_support PUBLIC . ../benchmarks)
target_link_libraries(selvage_test_support PUBLIC Selvage::selvage GTest::gmock)
if(Selvage_ENABLE_MPI)
  target_sources(selvage_test_support PRIVATE support/mpi_calls.cpp)
endif()

# Reading Kokkos's and GoogleTest's headers is most of a small file's time, so files are batched.
set_target_properties(selvage_test_support PROPERTIES UNITY_BUILD ON)

# Builds the files of one folder as test_<folder>, and runs it on each of the given rank counts.
function(selvage_add_test_folder folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE selvage_test_support)
  set_target_properties(test_${folder} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  # The library's own loops are already compiled, and optimising test code would take minutes.
  if(NOT folder STREQUAL "core" AND CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(test_${folder} PRIVATE -Og)
  endif()
  selvage_add_parallel_test(${folder} RANKS ${ARGN}
                            COMMAND test_${folder} --gtest_filter=-ReferenceData.*:Heavy.*)
endfunction()

selvage_add_test_folder(core 1)
selvage_add_test_folder(containers 1)
selvage_add_test_folder(comm 1 2 3 4)
selvage_add_test_folder(exchanges 1 2 3 4)
selvage_add_parallel_test(random_options RANKS 8 COMMAND test_exchanges --gtest_filter=RandomOptions*)
selvage_add_parallel_test(heavy RANKS 2 COMMAND test_exchanges --gtest_filter=Heavy.* PROPERTIES LABELS large)
selvage_add_test_folder(threads 1)

add_executable(test_lifetimes lifetimes/outlive_finalize.cpp)
target_include_directories(test_lifetimes PRIVATE . ../benchmarks)
target_sources(test_lifetimes PRIVATE support/mock_spaces.cpp)
target_link_libraries(test_lifetimes PRIVATE Selvage::selvage)
set_target_properties(test_lifetimes PROPERTIES UNITY_BUILD ON)
selvage_add_parallel_test(lifetimes RANKS 1 2 COMMAND test_lifetimes)

if(Selvage_ENABLE_TOOLS)
  selvage_add_test_folder(selvage_halo 1 2 3 4)
  target_link_libraries(test_selvage_halo PRIVATE selvage_tool)
  target_compile_definitions(test_selvage_halo PRIVATE
    SELVAGE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/selvage_halo/fixtures")
  selvage_add_parallel_test(reference_data RANKS 1 2 3 4
    COMMAND test_selvage_halo --gtest_filter=ReferenceData.*
    PROPERTIES LABELS large SKIP_REGULAR_EXPRESSION "SKIPPED")

  selvage_add_parallel_test(selvage_info RANKS 1 2 COMMAND selvage-info
    PROPERTIES PASS_REGULAR_EXPRESSION "devices in use: [12].*Rank 0 .*MiB free.*Buffers")

  selvage_launcher(launcher 2)
  selvage_add_test(selvage_halo.command COMMAND
    "${CMAKE_CURRENT_SOURCE_DIR}/selvage_halo/command_test.sh" ${launcher} $<TARGET_FILE:selvage-halo>)
endif()

if(Selvage_ENABLE_FUZZER)
  add_executable(fuzz_box_file selvage_halo/fuzz_box_file.cpp ../benchmarks/selvage_halo/box_file.cpp)
  target_include_directories(fuzz_box_file PRIVATE ../benchmarks ../core/include ../containers/include)
  target_link_libraries(fuzz_box_file PRIVATE Kokkos::kokkos)
  target_compile_features(fuzz_box_file PRIVATE cxx_std_20)
  set(fuzzing -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzz_box_file PRIVATE ${fuzzing})
  target_link_options(fuzz_box_file PRIVATE ${fuzzing})
endif()

if(Selvage_ENABLE_EXAMPLES AND Selvage_ENABLE_MPI)
  selvage_launcher(launcher RANKS)
  selvage_add_test(example.heat COMMAND
    "${CMAKE_CURRENT_SOURCE_DIR}/same_output_test.sh" ${launcher} $<TARGET_FILE:heat> 25 40)

  selvage_add_parallel_test(example.pic RANKS 1 3 COMMAND pic)
  selvage_add_parallel_test(example.particles RANKS 1 3 COMMAND particles)

  set(prefix "${CMAKE_CURRENT_BINARY_DIR}/prefix")
  selvage_add_test(package.install
    COMMAND "${CMAKE_COMMAND}" --install "${PROJECT_BINARY_DIR}" --prefix "${prefix}"
    PROPERTIES FIXTURES_SETUP installed LABELS package)
  selvage_launcher(launcher 2)
  selvage_add_test(package.use
    COMMAND "${CMAKE_CTEST_COMMAND}" --build-and-test "${CMAKE_CURRENT_SOURCE_DIR}/package" package
            --build-generator "${CMAKE_GENERATOR}"
            --build-options "-DSelvage_ROOT=${prefix}" "-DKokkos_DIR=${Kokkos_DIR}"
                            "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
                            "-DMPI_CXX_COMPILER=${MPI_CXX_COMPILER}"
            --test-command ${launcher} ./heat 16 5
    PROPERTIES FIXTURES_REQUIRED installed LABELS package)
endif()

selvage_add_test(docs.snippets COMMAND "${CMAKE_COMMAND}" "-Droot=${PROJECT_SOURCE_DIR}"
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/snippets_test.cmake")
