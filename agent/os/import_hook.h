#pragma once

#include <atomic>
#include <string_view>

namespace spanprof::agent {

// Redirects the calls that one loaded library, the one holding `address_in_library`, makes to an
// imported function. `previous` receives the old target before any call can reach `replacement`.
// The library must have called the function already, or the old target is the lazy binder.
// Returns false if the library does not import the function or cannot be patched.
bool HookImport(const void* address_in_library, std::string_view function, void* replacement,
                std::atomic<void*>& previous);

}  // namespace spanprof::agent
