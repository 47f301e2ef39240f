/* Four threads throw through several frames, then each hands an exception to the main thread.
 * No hang in the unwinder; every destructor runs and every exception reaches its catch. */
#include "target.h"
#include <future>
#include <stdexcept>
#include <vector>

static thread_local int live_guards;

struct Guard {
    Guard()
    {
        live_guards++;
    }
    ~Guard()
    {
        live_guards--;
    }
};

BURN void burn_after_throwing()
{
    spin(0.085);
}

FRAME void throw_from(int depth)
{
    Guard guard;
    if (depth == 0)
        throw std::runtime_error("expected");
    if (depth > 0)
        throw_from(depth - 1);
}

static void worker()
{
    FOR_CPU (0.1) {
        try {
            throw_from(8);
            CHECK(!"the throw was lost");
        } catch (const std::runtime_error &) {
            CHECK(live_guards == 0);
        }
    }
    burn_after_throwing();
    throw_from(3);
}

int main()
{
    std::vector<std::future<void>> results(4);
    for (auto &result : results)
        result = std::async(std::launch::async, worker);
    int caught = 0;
    for (auto &result : results) {
        try {
            result.get();
        } catch (const std::runtime_error &error) {
            caught += strcmp(error.what(), "expected") == 0;
        }
    }
    CHECK(caught == 4);
    return ok();
}
