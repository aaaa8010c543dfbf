#pragma once

#include <petscsys.h>

#include <memory>
#include <stdexcept>
#include <type_traits>

namespace selvage::bench {

inline void check_petsc(PetscErrorCode code) {
  if (code != PETSC_SUCCESS) throw std::runtime_error("PETSc failed");
}

template <class Object>
auto owned_by(PetscErrorCode (*destroy)(Object*), Object object) {
  return std::shared_ptr<std::remove_pointer_t<Object>>(object,
                                                        [destroy](Object each) { destroy(&each); });
}

}  // namespace selvage::bench
