/* From symbols to whole names, and from whole names to short ones. */
#include "model/function_name.h"

#include <stdio.h>
#include <string.h>

#include "support/suite.h"
#include "symbols/demangle.h"

static const struct {
    const char *symbol, *whole, *brief;
} names[] = {
    {"_ZNSt6vectorIiSaIiEE9push_backERKi.part.0.cold",
     "std::vector<int, std::allocator<int> >::push_back(int const&)", "std::vector::push_back"},
    {"_Z3maxIiET_S0_S0_", "int max<int>(int, int)", "max"},
    {"_ZlsIiERSoS0_T_", "std::ostream& operator<< <int>(std::ostream&, int)", "operator<<"},
    {"_Znwm@@GLIBCXX_3.4", "operator new(unsigned long)", "operator new"},
    {"_ZNK1AcvbEv", "A::operator bool() const", "A::operator bool"},
    {"_ZN1AptEv", "A::operator->()", "A::operator->"},
    {"_ZZ4mainENKUliE_clEi.isra.0", "main::{lambda(int)#1}::operator()(int) const",
     "main::{lambda(int)#1}::operator()"},
    {"_ZN12_GLOBAL__N_14nameB5cxx11Ev", "(anonymous namespace)::name[abi:cxx11]()", "name"},
    {"_ZN4core3fmt5write17h0123456789abcdefE.llvm.42", "core::fmt::write", "core::fmt::write"},
    {"_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE", "core::ptr::drop_in_place<u8>",
     "core::ptr::drop_in_place"},
    {"_RINvNtCs1234_4core3mem4swapmECs5678_3app", "core::mem::swap::<u32>", "core::mem::swap"},
    {"_RNvXCs1234_3appNtB2_5ShapeNtB2_4Draw4draw", "<app::Shape as app::Draw>::draw",
     "app::Shape::draw"},
    {"_RNvXCs1234_3appmNtB2_4Draw4draw", "<u32 as app::Draw>::draw", "<u32 as app::Draw>::draw"},
    {"parse.constprop.0.isra.0", "parse", "parse"},
    {"main._omp_fn.0", "main._omp_fn.0", "main._omp_fn.0"},
    {"main.particle", "main.particle", "main.particle"},
    {"net/http.(*conn).serve", "net/http.(*conn).serve", "net/http.(*conn).serve"},
    {"_Znonsense", "_Znonsense", "_Znonsense"},
};

START_TEST(symbols_become_names)
{
    char *stem = strndup(names[_i].symbol, symbol_stem_length(names[_i].symbol));
    char *demangled = symbol_demangle(stem);
    const struct function function = {.name = demangled ? demangled : stem,
                                      .symbol = demangled ? stem : ""};
    const struct short_name brief = function_short_name(&function);

    ck_assert_str_eq(function.name, names[_i].whole);
    ck_assert_str_eq(brief.text, names[_i].brief);
    free(demangled);
    free(stem);
}
END_TEST

static const struct {
    const char *typed, *found; /* a digit for each function below */
} searches[] = {
    {"draw", "1000"},    {"Shape::draw", "0110"}, {"ui::Shape::draw(int)", "0100"},
    {"*Shape*", "0111"}, {"area", "0001"},        {"raw", "0000"},
};

START_TEST(the_strictest_match_wins)
{
    static const char *const known[] = {"draw", "ui::Shape::draw(int)", "ui::Shape::draw(long)",
                                        "demo.Shape.area"};
    bool flags[1 + COUNT(known)] = {0};
    struct profile profile;

    profile_init(&profile);
    for (int i = 0; i < COUNT(known); i++)
        profile_function(&profile, (struct function){.name = known[i]});
    ck_assert(freopen("messages", "w", stderr));
    ck_assert_int_eq(function_find(&profile, searches[_i].typed, flags),
                     strchr(searches[_i].found, '1') != NULL);
    for (int i = 0; i < COUNT(known); i++)
        ck_assert_int_eq(flags[1 + i], searches[_i].found[i] == '1');
    profile_free(&profile);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("function names");
    TCase *tests = add_case(suite, "names");

    tcase_add_loop_test(tests, symbols_become_names, 0, COUNT(names));
    tcase_add_loop_test(tests, the_strictest_match_wins, 0, COUNT(searches));
    return suite;
}
