// A library of which only the name matters; see agent/CMakeLists.txt.
extern int nothing;
