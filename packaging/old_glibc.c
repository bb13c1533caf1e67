// What Debian's static libraries expect of a later glibc than 2.17.

// 0 only makes them use atomic instructions in a program with one thread, too.
char __libc_single_threaded = 0;
