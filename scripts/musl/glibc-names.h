// Lets the headers of a libstdc++ that was configured for glibc compile over musl's. It defines only the
// private names of glibc's that those headers use, so any use of glibc in our own sources still fails.
#define __GLIBC_PREREQ(major, minor) 0
#define __locale_t locale_t
#ifdef __cplusplus
#include <bits/c++config.h>
#undef _GLIBCXX_HAVE_OBSOLETE_ISINF
#undef _GLIBCXX_HAVE_OBSOLETE_ISNAN
enum { _ISupper, _ISlower, _ISalpha, _ISdigit, _ISxdigit, _ISspace, _ISprint, _IScntrl, _ISpunct, _ISblank };
#endif
