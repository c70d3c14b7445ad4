// Included first in each source of a build that ships. Today's headers of libstdc++ call a few functions that
// the library lacks on the oldest systems that Node runs on, so the addon carries its own.
#include <bits/c++config.h>

// Compiles std::string's functions into the addon, rather than importing them.
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0

#include <cstdlib>
#include <memory>

// Nothing in Node would catch the exception, so throwing it would end the process too.
[[gnu::weak]] void std::__throw_bad_array_new_length() { std::abort(); }

// It tells whether code from an older compiler is asking for the object of a `make_shared`. None does.
[[gnu::weak]] bool std::_Sp_make_shared_tag::_S_eq(const std::type_info&) noexcept { return false; }
