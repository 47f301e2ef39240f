// A real program for the page's tests: overloads, recursion, the standard library, two threads,
// a wait, and a function with many hot lines. Its argument says how long `parse` takes.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

#define APART __attribute__((noinline))

namespace shop
{

volatile double sink;

APART void spin(long turns)
{
    for (long i = 0; i < turns; i++)
        sink = sink * 0.5 + 1;
}

APART void area(int turns)
{
    spin(turns);
}
APART void area(double turns)
{
    spin((long)turns);
}

APART void parse(long turns)
{
    for (long i = 0; i < turns; i++)
        sink = sink * 0.25 + 2;
}

APART void even(int depth);

APART void odd(int depth)
{
    spin(200000);
    if (depth > 0)
        even(depth - 1);
    if (depth > 8)
        odd(depth - 8);
}

APART void even(int depth)
{
    odd(depth);
}

APART void stock()
{
    std::map<std::string, int> shelves;
    std::vector<std::string> names;

    for (int i = 0; i < 20000; i++)
        shelves[names.emplace_back(std::to_string(i * 7919))]++;
    std::sort(names.begin(), names.end(), [](auto &a, auto &b) { return b < a; });
}

APART void checkout()
{
    spin(1500000);
    spin(1501000);
    spin(1502000);
    spin(1503000);
    spin(1504000);
    spin(1505000);
    spin(1506000);
    spin(1507000);
    spin(1508000);
    spin(1509000);
    spin(1510000);
    spin(1511000);
    spin(1512000);
    spin(1513000);
    spin(1514000);
    spin(1515000);
}

} // namespace shop

int main(int, char **arguments)
{
    std::thread stocker(shop::stock);

    shop::area(5000000);
    shop::area(4e6);
    shop::parse(atol(arguments[1]));
    shop::odd(14);
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    shop::checkout();
    stocker.join();
}
