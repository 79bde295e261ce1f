#include "evaluation/support/state_list.hpp"

#include <numeric>
#include <utility>

#include "numerics/huge_pages.hpp"

namespace beliefbench::evaluation {

namespace {

// Equal keys fall into one bucket, so buckets are merged side by side.
constexpr std::size_t kMostBuckets = 256;
constexpr std::size_t kEntriesABucket = 4096;

struct Entry {
  std::uint32_t hash;
  std::uint32_t index;
};

std::uint32_t hash_of(StateList::Key key) {
  std::uint64_t hash = 0;
  for (const std::uint64_t word : key) hash = (std::rotl(hash, 29) ^ word) * 0x9E3779B97F4A7C15U;
  return static_cast<std::uint32_t>(((hash ^ (hash >> 32U)) * 0x9E3779B97F4A7C15U) >> 32U);
}

/// A part's entries by bucket, each bucket in the part's order.
struct Sorted {
  std::vector<Entry> entries;
  std::vector<std::uint32_t> starts;

  Sorted() = default;
  Sorted(const StateList& part, std::size_t buckets) : entries(part.size()), starts(buckets + 1) {
    std::vector<std::uint32_t> hashes(part.size());
    for (std::size_t index = 0; index < part.size(); ++index)
      ++starts[(hashes[index] = hash_of(part.key(index))) % buckets + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<std::uint32_t> next = starts;
    for (std::uint32_t index = 0; index < part.size(); ++index)
      entries[next[hashes[index] % buckets]++] = {hashes[index], index};
  }

  std::span<const Entry> bucket(std::size_t number) const {
    return std::span(entries).subspan(starts[number], starts[number + 1] - starts[number]);
  }
};

struct Sum {
  std::uint32_t hash;
  std::uint32_t terms;
  std::uint32_t part;
  std::uint32_t index;
};

std::size_t merge_bucket(std::vector<StateList>& parts, const std::vector<Sorted>& sorted, std::size_t bucket) {
  std::size_t count = 0;
  for (const Sorted& each : sorted) count += each.bucket(bucket).size();
  // 1 + the place of a sum, by open addressing on the bits of the hash that did not choose the bucket.
  std::vector<std::uint32_t> slots(std::bit_ceil(4 * count + 1));
  std::vector<Sum> sums;
  sums.reserve(count);
  std::uint32_t most_terms = 1;
  for (std::uint32_t part = 0; part < parts.size(); ++part) {
    for (const Entry& entry : sorted[part].bucket(bucket)) {
      const StateList::Key key = parts[part].key(entry.index);
      const auto is_other = [&](const Sum& sum) {
        return sum.hash != entry.hash || !std::ranges::equal(key, parts[sum.part].key(sum.index));
      };
      std::size_t slot = entry.hash / kMostBuckets & (slots.size() - 1);
      while (slots[slot] != 0 && is_other(sums[slots[slot] - 1])) slot = (slot + 1) & (slots.size() - 1);
      if (slots[slot] == 0) {
        sums.push_back({entry.hash, 1, part, entry.index});
        slots[slot] = static_cast<std::uint32_t>(sums.size());
        continue;
      }
      Sum& sum = sums[slots[slot] - 1];
      parts[sum.part].set_mass(sum.index, parts[sum.part].mass(sum.index) + parts[part].mass(entry.index));
      parts[part].set_mass(entry.index, 0);
      most_terms = std::max(most_terms, ++sum.terms);
    }
  }
  return most_terms;
}

}  // namespace

StateList::CommonBits StateList::common_bits(std::size_t begin, std::size_t end) const {
  CommonBits common;
  for (std::size_t word = 0; word < words_; ++word) {
    std::uint64_t in_all = ~std::uint64_t{0};
    std::uint64_t in_any = 0;
    for (std::size_t index = begin; index < end; ++index) {
      in_all &= key(index)[word];
      in_any |= key(index)[word];
    }
    common.in_all.push_back(in_all);
    common.in_any.push_back(in_any);
  }
  return common;
}

std::size_t StateList::partition(std::size_t begin, std::size_t end, std::size_t bit) {
  // Swapping always is quicker than a branch that cannot be predicted.
  std::size_t middle = begin;
  const std::size_t stride = words_ + 1;
  std::uint64_t* const values = values_.data();
  for (std::size_t index = begin; index < end; ++index) {
    const bool is_on = has_bit({values + index * stride, stride}, bit);
    for (std::size_t word = 0; word < stride; ++word)
      std::swap(values[index * stride + word], values[middle * stride + word]);
    middle += is_on ? 0 : 1;
  }
  return middle;
}

std::size_t StateList::merge(std::vector<StateList>& parts) {
  std::size_t entries = 0;
  for (const StateList& part : parts) entries += part.size();
  const std::size_t buckets = std::min(kMostBuckets, std::bit_ceil(block_count(entries + 1, kEntriesABucket)));
  std::vector<Sorted> sorted(parts.size());
  parallel_for(parts.size(), [&](std::size_t part) { sorted[part] = Sorted(parts[part], buckets); });
  std::vector<std::size_t> terms(buckets);
  parallel_for(buckets, [&](std::size_t bucket) { terms[bucket] = merge_bucket(parts, sorted, bucket); });
  return std::ranges::max(terms);
}

StateList StateList::joined(std::vector<StateList>& parts) {
  std::vector<std::size_t> starts{0};
  for (const StateList& part : parts) starts.push_back(starts.back() + part.size());
  StateList list(64 * parts.front().words_);
  list.size_ = starts.back();
  assign_zeros(list.values_, list.size_ * (list.words_ + 1));
  parallel_for(parts.size(), [&](std::size_t index) {
    StateList part = std::move(parts[index]);
    std::copy(part.entry(0), part.entry(part.size_), list.entry(starts[index]));
  });
  parts.clear();
  return list;
}

}  // namespace beliefbench::evaluation
