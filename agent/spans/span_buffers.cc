#include "agent/spans/span_buffers.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace spanprof::agent {
namespace {

// About 1 MB: enough that waking the writer costs little per span, and still in the CPU's cache.
constexpr uint32_t kBlocksPerWakeup = 128;

uint64_t NextListState(uint64_t state, uint32_t first) { return ((state >> 32) + 1) << 32 | first; }

}  // namespace

void SpanBuffers::SetBacklogLimit(size_t bytes) {
  backlog_limit_ = std::clamp<size_t>(bytes / sizeof(SpanBlock), 1, kMaxBlocks);
}

SpanRecord* SpanBuffers::ReserveInNewBlock(SpanBlock*& block) {
  if (backlog_size_ >= backlog_limit_) return nullptr;
  Retire(block);
  block = TakeEmptyBlock();
  if (block == nullptr) return nullptr;
  // Takes all its cache lines from the writer's CPU at once. Otherwise the fence that ends each JNI
  // call, even the clock's, waits for one after another. Prefetches in such numbers are dropped.
  std::memset(block->slots.data(), 0, sizeof(block->slots));
  return block->slots.data();
}

void SpanBuffers::Retire(SpanBlock*& block) {
  if (block == nullptr) return;
  const uint32_t size = ++backlog_size_;
  const auto number = static_cast<uint32_t>(block - blocks_.data());
  uint32_t first = backlog_;
  do {
    block->next.store(first, std::memory_order_relaxed);
  } while (!backlog_.compare_exchange_weak(first, number));
  block = nullptr;
  if (size >= std::min(kBlocksPerWakeup, backlog_limit_ / 4)) consumer_.Notify();
}

SpanBlock* SpanBuffers::TakeEmptyBlock() {
  uint64_t state = free_list_;
  while (const auto first = static_cast<uint32_t>(state)) {
    if (free_list_.compare_exchange_weak(state, NextListState(state, blocks_[first].next))) {
      return &blocks_[first];
    }
  }
  uint32_t used = blocks_used_;
  while (used + 1 < kMaxBlocks) {
    if (blocks_used_.compare_exchange_weak(used, used + 1)) return &blocks_[used + 1];
  }
  return nullptr;
}

void SpanBuffers::Recycle(uint32_t number) {
  SpanBlock& block = blocks_[number];
  block.committed.store(0, std::memory_order_relaxed);
  block.consumed = 0;
  uint64_t state = free_list_;
  do {
    block.next.store(static_cast<uint32_t>(state), std::memory_order_relaxed);
  } while (!free_list_.compare_exchange_weak(state, NextListState(state, number)));
  --backlog_size_;
}

void SpanBuffers::Consume(SpanBlock& block, Visitor visit) {
  const uint32_t committed = block.committed.load(std::memory_order_acquire);
  const uint32_t first = std::exchange(block.consumed, committed);
  if (first != committed) visit(std::span(block.slots).subspan(first, committed - first));
}

void SpanBuffers::DrainFullBlocks(Visitor visit) {
  uint32_t oldest = 0;
  for (uint32_t number = backlog_.exchange(0); number != 0;) {
    const uint32_t older = blocks_[number].next.exchange(oldest, std::memory_order_relaxed);
    oldest = std::exchange(number, older);
  }
  while (oldest != 0) {
    const uint32_t number = std::exchange(oldest, blocks_[oldest].next);
    Consume(blocks_[number], visit);
    Recycle(number);
  }
}

void SpanBuffers::DrainAll(Visitor visit) {
  DrainFullBlocks(visit);
  for (uint32_t number = 1, used = blocks_used_; number <= used; ++number) {
    Consume(blocks_[number], visit);
  }
}

}  // namespace spanprof::agent
