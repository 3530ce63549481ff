#pragma once

#include <random>
#include <vector>

/// Whole numbers from 0 to `greatest`, which are the same in each run.
template <class T>
std::vector<T> random_numbers(int count, int greatest) {
  std::mt19937 generator(count);
  std::vector<T> numbers(count);
  for (T& number : numbers) {
    number = static_cast<T>(std::uniform_int_distribution(0, greatest)(generator));
  }
  return numbers;
}
