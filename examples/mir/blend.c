// The source of blend.mir. More values live across the call than x86-64 has callee-saved registers.
long shade(long);

long blend(const long *pixels, long count, long gain, long bias, long low, long high) {
    long sum = 0;
    for (long at = 0; at < count; at++) {
        long value = shade(pixels[at]) * gain + bias;
        sum += value < low ? low : value > high ? high : value;
    }
    return sum;
}
