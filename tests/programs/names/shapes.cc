// C++ names for the tests: templates, operators, lambdas and hidden linkage.
volatile int sink;

namespace geometry
{
template <typename T> struct Box {
    __attribute__((noinline)) T area(T scale) const
    {
        return side * side * scale + sink;
    }
    __attribute__((always_inline)) bool operator<(const Box &other) const
    {
        return side + sink < other.side;
    }
    T side; // NOLINT(misc-non-private-member-variables-in-classes)
};
} // namespace geometry

namespace
{
inline __attribute__((always_inline)) void touch(int value)
{
    sink = value;
    sink = sink + 1;
}
} // namespace

int main(int count, char **)
{
    const geometry::Box<int> box{count}, other{sink};
    const auto visit = [](int value) __attribute__((noinline))
    {
        touch(value);
    };

    visit(box < other);
    return box.area(count);
}
