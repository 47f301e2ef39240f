/* From symbols to whole names, and from whole names to short ones. */
#include "model/function_name.h"

#include <stdio.h>
#include <string.h>

#include "base/demangle.h"
#include "model/shown_names.h"
#include "support/suite.h"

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
    {"_ZN5names13gr$uf6$$udf$e17h0123456789abcdefE", "names::größe", "names::größe"},
    {"_ZN1a33$u6f22$$LT$b..$u10400$$C$u8$GT$_x17h0123456789abcdefE", "a::漢<b::𐐀,u8>_x", "a::漢_x"},
    {"_RINvCs1234_5names5untilKc3e_EB2_", "names::until::<'>'>", "names::until"},
    {"_RNvCsDGab_3app10CFGBuilder", "app::CFGBuilder", "app::CFGBuilder"},
    {"_RNvC1a1bINvC1a1bFGzzzzzzzzzz_EuE", "_RNvC1a1bINvC1a1bFGzzzzzzzzzz_EuE",
     "_RNvC1a1bINvC1a1bFGzzzzzzzzzz_EuE"},
    {"parse.constprop.0.isra.0", "parse", "parse"},
    {"main._omp_fn.0", "main._omp_fn.0", "main._omp_fn.0"},
    {"main.particle", "main.particle", "main.particle"},
    {"net/http.(*conn).serve", "net/http.(*conn).serve", "net/http.(*conn).serve"},
    {"_ZStrsIcSt11char_traitsIcEERSt13basic_istreamIT_T0_ES6_RS3_",
     "std::basic_istream<char, std::char_traits<char> >& std::operator>><char, "
     "std::char_traits<char> >(std::basic_istream<char, std::char_traits<char> >&, char&)",
     "std::operator>>"},
    {"_ZplIiEvT_", "void operator+<int>(int)", "operator+"},
    {"_Zli3_kmy", "operator\"\" _km(unsigned long long)", "operator\"\" _km"},
    {"_Z4findIiEPFvcET_", "void (*find<int>(int))(char)", "find"},
    {"_Z3addIiEDTplfp_fp_ET_", "decltype ({parm#1}+{parm#1}) add<int>(int)", "add"},
    {"_ZN1AIiED2Ev", "A<int>::~A()", "A::~A"},
    {"_Z6smoothi._omp_fn.0", "smooth(int) [clone ._omp_fn.0]", "smooth._omp_fn.0"},
    {"_Z8dispatchi.avx2", "dispatch(int) [clone .avx2]", "dispatch.avx2"},
    {"_Z5fetchPZ5fetchiE15_Z5fetchi.Frame.actor.cold",
     "fetch(fetch(int)::_Z5fetchi.Frame*) [clone .actor]", "fetch.actor"},
    {"_Z5fetchi.resume", "fetch(int) [clone .resume]", "fetch.resume"},
    {"_D4grid5cells7advanceFiZv", "grid.cells.advance(int)", "grid.cells.advance"},
    {"_D4grid__T3BoxTiZ3Box3getMxFZi", "grid.Box!(int).Box.get() const", "grid.Box.Box.get"},
    {"_Dmain", "D main", "D main"},
    {"_DYNAMIC", "_DYNAMIC", "_DYNAMIC"},
    {"_Znonsense", "_Znonsense", "_Znonsense"},
};

static void assert_shortens(const char *name, const char *symbol, const char *brief)
{
    const struct function function = {.name = name, .symbol = symbol};
    struct profile profile;

    profile_init(&profile);
    ck_assert_str_eq(function_shorten(&profile, &function), brief);
    profile_free(&profile);
}

START_TEST(symbols_become_names)
{
    char *stem = strndup(names[_i].symbol, symbol_stem_length(names[_i].symbol));
    char *demangled = symbol_demangle(stem);

    ck_assert_str_eq(demangled ? demangled : stem, names[_i].whole);
    assert_shortens(names[_i].whole, demangled ? stem : "", names[_i].brief);
    assert_shortens(names[_i].whole, demangled ? "no tree" : "", names[_i].brief);
    free(demangled);
    free(stem);
}
END_TEST

static const struct {
    const char *whole, *symbol, *brief;
} endings[] = {
    {"A::f(int)@plt", "_ZN1A1fEi", "A::f@plt"},
    {"non-virtual thunk to A::f(int)", "_ZThn8_N1A1fEi", "A::f.thunk"},
    {"libx.so!void A::f<int>(int)+0x1c", "_ZN1A1fIiEEvi", "libx.so!A::f+0x1c"},
    {"A::f(int)_[k]", "", "A::f_[k]"},
    {"void A::f<int>(int) const (a.cc:12)", "", "A::f (a.cc:12)"},
    {"A::f<int> (inlined)", "", "A::f (inlined)"},
    {"A::f(int) [libx.so]", "", "A::f [libx.so]"},
    {"A::f(int) at a.cc:12", "", "A::f at a.cc:12"},
    {"A::f(int) + 0x12", "", "A::f + 0x12"},
    {"app::run (src/main.rs:7)", "", "app::run (src/main.rs:7)"},
    {"block (2 levels) in Shop::Cart#sum - cart.rb", "",
     "block (2 levels) in Shop::Cart#sum - cart.rb"},
    {"A::f(int", "", "A::f(int"},
};

START_TEST(a_name_is_kept_whatever_follows_it)
{
    assert_shortens(endings[_i].whole, endings[_i].symbol, endings[_i].brief);
}
END_TEST

START_TEST(a_symbol_that_doubles_and_doubles_is_left_mangled)
{
    char symbol[1024] = "_Z1f1aIiiE", *end = symbol + strlen(symbol);

    for (const char *id = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *id; id++) {
        end += sprintf(end, "S_IS%c_S%c_E", *id, *id);
        char *name = symbol_demangle(symbol);
        ck_assert(*id > '5' || name);
        ck_assert(*id < 'K' || !name);
        free(name);
    }
}
END_TEST

START_TEST(a_d_symbol_that_doubles_is_left_mangled)
{
    char symbol[1024] = "_D1fFHAiAi", *end = symbol + strlen(symbol);

    for (int doublings = 1; doublings < 64; doublings++) {
        end = stpcpy(end, "HQgQiZv") - strlen("Zv");
        char *name = symbol_demangle(symbol);
        ck_assert(doublings > 5 || name);
        ck_assert(doublings < 12 || !name);
        free(name);
    }
}
END_TEST

#define LONG "a_namespace_with_a_name_that_is_too_long_to_be_shown_in_full::"

static const struct {
    struct function function;
    const char *shown;
} collisions[] = {
    {{.name = "ui::alone(int)"}, "ui::alone"},
    {{.name = "ui::draw(int)"}, "ui::draw(int)"},
    {{.name = "ui::draw(long)", .file = "/a.cc"}, "ui::draw(long) (a.cc)"},
    {{.name = "ui::draw(long)", .file = "/b.cc"}, "ui::draw(long) (b.cc)"},
    {{.name = "Box<int>::put(int)"}, "Box<int>::put"},
    {{.name = "Box<char>::put(char)"}, "Box::put(char)"},
    {{.name = "Box<char>::put(char) const"}, "Box::put(char) const"},
    {{.name = "void x::sort<" LONG "Up>(" LONG "T)"}, "x::sort [Up]"},
    {{.name = "void x::sort<" LONG "Upper>(" LONG "T)"}, "x::sort [Upper, T]"},
    {{.name = "void x::sort<" LONG "Upper>(" LONG "U)"}, "x::sort [Upper, U]"},
    {{.name = "init", .module = "liba.so"}, "init (liba.so)"},
    {{.name = "init", .module = "libb.so"}, "init (libb.so)"},
    {{.name = "step", .file = "/src/net/util.c", .line = 3}, "step (net/util.c)"},
    {{.name = "step", .file = "/src/disk/util.c", .line = 3}, "step (disk/util.c)"},
    {{.name = "twin", .file = "/a/src/x.c"}, "twin #2"},
    {{.name = "twin", .file = "/b/src/x.c"}, "twin #3"},
    {{.name = "twin #1"}, "twin #1"},
};

START_TEST(collisions_show_what_tells_them_apart_and_are_found_by_it)
{
    bool flags[1 + COUNT(collisions)] = {0};
    struct profile profile;

    profile_init(&profile);
    for (int i = 0; i < COUNT(collisions); i++)
        profile_function(&profile, collisions[i].function);
    shown_names_choose(&profile);
    ck_assert_str_eq(profile.functions.items[1 + _i].shown_name, collisions[_i].shown);
    ck_assert(function_find(&profile, collisions[_i].shown, flags));
    for (int i = 0; i < COUNT(collisions); i++)
        ck_assert_int_eq(flags[1 + i], i == _i);
    profile_free(&profile);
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
    shown_names_choose(&profile);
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
    tcase_add_loop_test(tests, a_name_is_kept_whatever_follows_it, 0, COUNT(endings));
    tcase_add_test(tests, a_symbol_that_doubles_and_doubles_is_left_mangled);
    tcase_add_test(tests, a_d_symbol_that_doubles_is_left_mangled);
    tcase_add_loop_test(tests, collisions_show_what_tells_them_apart_and_are_found_by_it, 0,
                        COUNT(collisions));
    tcase_add_loop_test(tests, the_strictest_match_wins, 0, COUNT(searches));
    return suite;
}
