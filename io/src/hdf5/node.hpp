#pragma once

#include "hdf5/handle.hpp"

#include <cstddef>
#include <ranges>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace selvage::detail::hdf5 {

/// A group or a dataset, with its attributes.
class Node {
 public:
  Node(Handle handle, std::string path) : handle_(std::move(handle)), path_(std::move(path)) {}

  hid_t id() const { return handle_; }
  std::string const& path() const { return path_; }
  std::string path_of(std::string const& child) const { return path_ + '/' + child; }

  bool has(std::string const& child) const;
  std::vector<std::string> children() const;

  /// It never follows a link into another file.
  Node open(std::string const& child) const;
  Node make_group(std::string const& child) const;
  void make_link(std::string const& child, Node const& target) const;

  /// Takes a number, or a range of them.
  template <class Numbers>
  void set(char const* name, Numbers const& numbers) const {
    if constexpr (std::is_arithmetic_v<Numbers>) {
      write(name, type_of<Numbers>(), Handle(H5Screate(H5S_SCALAR)), &numbers);
    } else {
      hsize_t const count = std::ranges::size(numbers);
      write(name, type_of<std::ranges::range_value_t<Numbers>>(),
            Handle(H5Screate_simple(1, &count, nullptr)), std::ranges::data(numbers));
    }
  }

  void set_word(char const* name, std::string const& word) const;

  /// Throws unless there are so many.
  template <class T>
  std::vector<T> numbers(char const* name, std::size_t count) const {
    std::vector<T> values(count);
    read(name, type_of<T>(), count, values.data());
    return values;
  }

  template <class T>
  T number(char const* name) const {
    return numbers<T>(name, 1)[0];
  }

  /// Throws unless it is within these bounds.
  int number_within(char const* name, int least, int most) const;

  std::string word(char const* name) const;

 private:
  void write(char const* name, hid_t type, hid_t space, void const* values) const;
  void read(char const* name, hid_t type, std::size_t count, void* values) const;

  Handle handle_;
  std::string path_;
};

/// For making links whose names are UTF-8.
Handle link_creation();

}  // namespace selvage::detail::hdf5
