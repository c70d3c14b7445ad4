// What a libstdc++ that was built for glibc needs, to run on musl. Neither Debian nor conda-forge has one for musl.
#include <locale.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <time.h>

// Without this name, libstdc++ concludes that there are no threads, and takes no locks.
int __pthread_key_create(pthread_key_t* key, void (*destroy)(void*)) { return pthread_key_create(key, destroy); }

const unsigned short** __ctype_b_loc(void);
const int** __ctype_tolower_loc(void);
const int** __ctype_toupper_loc(void);

// libstdc++ reads its tables of characters straight out of glibc's kind of locale. This is one, and musl takes the
// zeros at its start for the "C" locale.
locale_t __newlocale(int categories, const char* name, locale_t base) {
  static const void* locale[29];
  locale[13] = *__ctype_b_loc();
  locale[14] = *__ctype_tolower_loc();
  locale[15] = *__ctype_toupper_loc();
  return (locale_t)locale;
}
locale_t __duplocale(locale_t locale) { return locale; }
void __freelocale(locale_t locale) {}

size_t __strftime_l(char* text, size_t size, const char* format, const struct tm* time, locale_t locale) {
  return strftime_l(text, size, format, time, locale);
}

unsigned long __getauxval(unsigned long type) { return getauxval(type); }

// libgcc_s has these only under an old version, which musl's loader does not look at.
unsigned __cpu_model[4];
int __cpu_indicator_init(void) { return 0; }
