/* Spends its time in the standard library's templates, on behalf of two functions of its own. */
#include <algorithm>
#include <ctime>
#include <map>
#include <string>
#include <vector>

static bool comes_before(const std::string &first, const std::string &second)
{
    return first < second;
}

__attribute__((noinline)) static size_t order(std::vector<std::string> words)
{
    std::sort(words.begin(), words.end(),
              [](const std::string &a, const std::string &b) { return comes_before(a, b); });
    return words.front().size();
}

__attribute__((noinline)) static size_t tally(const std::vector<std::string> &words)
{
    std::map<std::string, int> counts;

    for (const std::string &word : words)
        counts[word]++; /* the hot line */
    return counts.size();
}

int main()
{
    std::vector<std::string> words(5000);
    size_t sum = 0;

    for (size_t i = 0; i < words.size(); i++)
        words[i] = std::to_string(i * 7919 % 10007);
    while (clock() < CLOCKS_PER_SEC / 3)
        sum += order(words) + tally(words);
    return sum == 0;
}
