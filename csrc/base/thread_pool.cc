#include "base/thread_pool.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "base/interrupt.h"

namespace verbeam {
namespace {

// Waking a sleeping thread takes longer than a small batch, so threads wait awake this long.
constexpr std::chrono::microseconds kSpinTime{100};

template <class Ready>
void spin_until(Ready ready) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (!ready() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

class Loop {
 public:
  Loop(size_t count, int helpers, const std::function<void(size_t)>& task)
      : vacancies(helpers), count_(count), task_(task) {}

  void work() {
    const InterruptScope scope(interrupt_);
    for (size_t index; (index = next_.fetch_add(1)) < count_;) {
      try {
        task_(index);
        check_interrupt();
      } catch (...) {
        fail(index);
      }
    }
  }

  // Keeps polling for the helpers, which stop if it cancels.
  void watch() {
    try {
      check_interrupt();
    } catch (...) {
      fail(count_);
    }
  }

  void rethrow() const {
    if (error_) check_interrupt();  // a task's error must not hide a Ctrl-C
    if (error_) std::rethrow_exception(error_);
  }

  int vacancies;  // guarded by the pool's mutex
  std::atomic<int> helping{0};

 private:
  void fail(size_t index) {
    next_ = count_;
    std::lock_guard lock(error_mutex_);
    if (error_ && error_index_ < index) return;
    error_ = std::current_exception();
    error_index_ = index;
  }

  const size_t count_;
  const std::function<void(size_t)>& task_;
  Interrupt* const interrupt_ = InterruptScope::current();
  std::atomic<size_t> next_{0};
  std::mutex error_mutex_;
  std::exception_ptr error_;
  size_t error_index_ = 0;
};

class Pool {
 public:
  void run(Loop& loop) {
    const int helpers = loop.vacancies;
    {
      std::lock_guard lock(mutex_);
      for (; workers_ < helpers; ++workers_) std::thread([this] { serve(); }).detach();
      open_loops_.push_back(&loop);
      has_loops_ = true;
    }
    for (int i = 0; i < helpers; ++i) job_opened_.notify_one();
    loop.work();
    {
      std::lock_guard lock(mutex_);
      close(&loop);
    }
    const auto done = [&] { return loop.helping == 0; };
    spin_until(done);
    std::unique_lock lock(mutex_);
    while (!helper_left_.wait_for(lock, Interrupt::kInterval, done)) {
      lock.unlock();
      loop.watch();
      lock.lock();
    }
  }

 private:
  void close(Loop* loop) {
    std::erase(open_loops_, loop);
    has_loops_ = !open_loops_.empty();
  }

  void serve() {
    const auto wanted = [this] { return has_loops_.load(); };
    for (;;) {
      spin_until(wanted);
      std::unique_lock lock(mutex_);
      job_opened_.wait(lock, wanted);
      Loop* loop = open_loops_.front();
      ++loop->helping;
      if (--loop->vacancies == 0) close(loop);
      lock.unlock();
      loop->work();
      lock.lock();
      --loop->helping;
      helper_left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable job_opened_, helper_left_;
  std::vector<Loop*> open_loops_;
  std::atomic<bool> has_loops_{false};
  int workers_ = 0;
};

// Never destroyed: workers may outlive static destructors, and a forked child has none to join.
Pool& process_pool() {
  static Pool* pool = [] {
    pthread_atfork(nullptr, nullptr, [] { pool = new Pool; });
    return new Pool;
  }();
  return *pool;
}

}  // namespace

int available_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::max(1u, std::thread::hardware_concurrency()));
}

void parallel_for(size_t count, int threads, const std::function<void(size_t)>& task) {
  const int helpers = static_cast<int>(std::min<size_t>(count, std::max(threads, 1))) - 1;
  Loop loop(count, helpers, task);
  if (helpers > 0) {
    process_pool().run(loop);
  } else {
    loop.work();
  }
  loop.rethrow();
}

}  // namespace verbeam
