#include "signal/base/text.h"

static const char digits[] = "0123456789abcdef";

void text_add(struct sink *text, const char *more)
{
    while (*more)
        sink_byte(text, (uint8_t)*more++);
}

void text_add_number(struct sink *text, uint64_t number, unsigned base, unsigned min_digits)
{
    if (number >= base || min_digits > 1)
        text_add_number(text, number / base, base, min_digits ? min_digits - 1 : 0);
    sink_byte(text, (uint8_t)digits[number % base]);
}

void text_add_shell_word(struct sink *text, const char *word)
{
    const char *quote = strpbrk(word, " \t\n\"'\\$`!&|;<>()[]{}*?#~") ? "'" : "";

    text_add(text, quote);
    for (; *word; word++) {
        if (*word == '\'')
            text_add(text, "'\\'");
        sink_byte(text, (uint8_t)*word);
    }
    text_add(text, quote);
}

static unsigned days_in_month(uint64_t year, unsigned month)
{
    const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

    if (month == 2)
        return leap ? 29 : 28;
    return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

void text_add_time(struct sink *text, uint64_t seconds_since_epoch)
{
    const uint64_t second = seconds_since_epoch % 86400;
    uint64_t day = seconds_since_epoch / 86400, year = 1970;
    unsigned month = 1;

    while (day >= days_in_month(year, month)) {
        day -= days_in_month(year, month);
        year += month / 12;
        month = month % 12 + 1;
    }
    text_add_number(text, year * 10000 + month * 100 + day + 1, 10, 8);
    text_add(text, "T");
    text_add_number(text, second / 3600 * 10000 + second / 60 % 60 * 100 + second % 60, 10, 6);
    text_add(text, "Z");
}

const char *text_finish(struct sink *text)
{
    sink_byte(text, 0);
    text->data[--text->size] = 0;
    return (const char *)text->data;
}

uint64_t text_read_number(const char **text, unsigned base)
{
    for (uint64_t number = 0;; ++*text) {
        const int lower_case = **text >= 'A' && **text <= 'F' ? **text - 'A' + 'a' : **text;
        const char *digit = memchr(digits, lower_case, base);
        if (!digit)
            return number;
        number = number * base + (uint64_t)(digit - digits);
    }
}

bool text_names_our_library(const char *path)
{
    static const char prefix[] = "libsampler-";
    const char *name = path + strlen(path);

    while (name > path && name[-1] != '/')
        name--;
    return strlen(name) > strlen(prefix) && memcmp(name, prefix, strlen(prefix)) == 0;
}
