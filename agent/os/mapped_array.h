#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <type_traits>

namespace spanprof::agent {

// A zeroed, page-aligned array whose pages take memory only once they are touched. No constructor
// runs: all-zero bytes must be a valid T. Element access is safe in a signal handler.
template <typename T>
class MappedArray {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  explicit MappedArray(size_t size) : size_(size) {
    void* memory = mmap(nullptr, size * sizeof(T), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    // A huge page would commit 2 MB at the first touch.
    madvise(memory, size * sizeof(T), MADV_NOHUGEPAGE);
    data_ = static_cast<T*>(memory);
  }
  MappedArray(const MappedArray&) = delete;
  MappedArray& operator=(const MappedArray&) = delete;
  ~MappedArray() { munmap(data_, size_ * sizeof(T)); }

  // Zeroes the array and gives its memory back.
  void Clear() { madvise(data_, size_ * sizeof(T), MADV_DONTNEED); }

  T& operator[](size_t index) const { return data_[index]; }
  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] size_t size() const { return size_; }

 private:
  T* data_;
  size_t size_;
};

}  // namespace spanprof::agent
