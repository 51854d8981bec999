// Windows 10's source of random bytes, which Wine 8 lacks. Libraries that are written in Rust, such
// as polars and tokenizers, cannot be loaded without it. `check-windows.sh` compiles this file.
#include <windows.h>

#include <ntsecapi.h>

extern "C" __declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE* bytes, SIZE_T size) {
    return RtlGenRandom(bytes, static_cast<ULONG>(size));
}
