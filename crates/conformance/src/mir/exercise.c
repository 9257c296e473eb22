// Packs and unpacks some text at several levels, and prints a hash of all that comes out. It needs no C library.
typedef unsigned long word;
int compress2(void *, word *, const void *, word, int);
int uncompress(void *, word *, const void *, word);
word crc32(word, const void *, unsigned);

static unsigned char text[150000], packed[200000], unpacked[150000];
static _Alignas(16) unsigned char heap[1 << 23];
static word used;

void *malloc(word size) { used += (size + 15) & -16ul; return heap + used - ((size + 15) & -16ul); }
void free(void *block) {}
void *memcpy(char *to, const char *from, word size) { for (word at = 0; at < size; at++) to[at] = from[at]; return to; }
void *memset(char *to, int byte, word size) { for (word at = 0; at < size; at++) to[at] = byte; return to; }

static void call(word number, word first, const void *second, word third) {
#if defined __x86_64__
    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third) : "rcx", "r11", "memory");
#elif defined __aarch64__
    __asm__ volatile("mov x8, %0; mov x0, %1; mov x1, %2; mov x2, %3; svc 0" : : "r"(number), "r"(first), "r"(second), "r"(third) : "x0", "x1", "x2", "x8", "memory");
#else
    __asm__ volatile("mv a7, %0; mv a0, %1; mv a1, %2; mv a2, %3; ecall" : : "r"(number), "r"(first), "r"(second), "r"(third) : "a0", "a1", "a2", "a7", "memory");
#endif
}

#ifdef __x86_64__
enum { WRITE = 1, EXIT = 60 };
__attribute__((force_align_arg_pointer))
#else
enum { WRITE = 64, EXIT = 93 };
#endif
void _start(void) {
    word hash = 0, seed = 1;
    for (word at = 0; at < sizeof text; at++) {
        seed = seed * 6364136223846793005ul + 1442695040888963407ul;
        text[at] = at > 3000 && (seed >> 60) ? text[at - 1 - (at / 97 * 31) % 2999] : 'a' + (seed >> 40) % 23;
    }
    for (int level = 0; level < 10; level += level < 1 ? 1 : 4) {
        for (word size = 40; size <= sizeof text; size *= 60) {
            word packed_size = sizeof packed, unpacked_size = sizeof unpacked;
            used = 0;
            hash = hash * 31 + compress2(packed, &packed_size, text, size, level);
            hash = hash * 31 + uncompress(unpacked, &unpacked_size, packed, packed_size);
            hash = hash * 31 + crc32(crc32(0, packed, packed_size), unpacked, unpacked_size);
        }
    }
    call(WRITE, 1, &hash, sizeof hash);
    call(EXIT, 0, 0, 0);
}
