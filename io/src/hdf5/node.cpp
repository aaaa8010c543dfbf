#include "hdf5/node.hpp"

#include <selvage/core/error.hpp>

#include <array>

namespace selvage::detail::hdf5 {

Handle link_creation() {
  Handle list(H5Pcreate(H5P_LINK_CREATE));
  checked(H5Pset_char_encoding(list, H5T_CSET_UTF8));
  return list;
}

bool Node::has(std::string const& child) const {
  return checked(H5Lexists(id(), child.c_str(), H5P_DEFAULT), "read", path_of(child)) > 0;
}

std::vector<std::string> Node::children() const {
  std::vector<std::string> names;
  auto const add = [](hid_t, char const* name, H5L_info_t const*, void* list) noexcept {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  checked(H5Literate(id(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &names), "list", path_);
  return names;
}

Node Node::open(std::string const& child) const {
  Handle const access(H5Pcreate(H5P_LINK_ACCESS));
  auto const decline = [](char const*, char const*, char const*, char const*, unsigned*, hid_t,
                          void*) { return herr_t{-1}; };
  checked(H5Pset_elink_cb(access, decline, nullptr));
  return {Handle(H5Oopen(id(), child.c_str(), access), "open", path_of(child)), path_of(child)};
}

Node Node::make_group(std::string const& child) const {
  // Without times, the same state gives the same file.
  Handle const creation(H5Pcreate(H5P_GROUP_CREATE));
  checked(H5Pset_obj_track_times(creation, false));
  return {Handle(H5Gcreate2(id(), child.c_str(), link_creation(), creation, H5P_DEFAULT), "make",
                 path_of(child)),
          path_of(child)};
}

void Node::make_link(std::string const& child, Node const& target) const {
  checked(H5Lcreate_soft(target.path().c_str(), id(), child.c_str(), link_creation(), H5P_DEFAULT),
          "make", path_of(child));
}

void Node::set_word(char const* name, std::string const& word) const {
  write(name, text_type(word.size(), H5T_CSET_ASCII), Handle(H5Screate(H5S_SCALAR)), word.data());
}

int Node::number_within(char const* name, int least, int most) const {
  auto const value = number<std::int64_t>(name);
  if (value < least || value > most)
    fail(name, " of ", path_, " is ", value, ", and not from ", least, " to ", most);
  return static_cast<int>(value);
}

std::string Node::word(char const* name) const {
  std::array<char, 32> letters{};
  read(name, text_type(letters.size() - 1, H5T_CSET_ASCII), 1, letters.data());
  return letters.data();
}

void Node::write(char const* name, hid_t type, hid_t space, void const* values) const {
  std::string const what = name + (" of " + path_);
  Handle const attribute(H5Acreate2(id(), name, type, space, H5P_DEFAULT, H5P_DEFAULT), "make",
                         what);
  checked(H5Awrite(attribute, type, values), "write", what);
}

void Node::read(char const* name, hid_t type, std::size_t count, void* values) const {
  std::string const what = name + (" of " + path_);
  Handle const attribute(H5Aopen(id(), name, H5P_DEFAULT), "open", what);
  auto const found = checked(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))));
  if (std::cmp_not_equal(found, count)) fail(what, " has ", found, " values, and not ", count);
  checked(H5Aread(attribute, type, values), "read", what);
}

}  // namespace selvage::detail::hdf5
