// The true values, in BigInt fixed point. It shares no constant, table or code with the functions that it judges.

/** Bits kept beyond those that the arguments' exponents use up. */
const GUARD_BITS = 192;
const CONSTANT_BITS = 2600n;
const view = new DataView(new ArrayBuffer(8));

/** A finite double as mantissa × 2^exponent. */
function parts(x) {
  view.setFloat64(0, Math.abs(x));
  const word = view.getBigUint64(0);
  const field = word >> 52n;
  const mantissa = field === 0n ? word : word - ((field - 1n) << 52n);
  return { mantissa: x < 0 ? -mantissa : mantissa, exponent: (field || 1n) - 1075n };
}

const abs = (n) => (n < 0n ? -n : n);
const bitLength = (n) => BigInt(abs(n).toString(2).length);

function fixed(x, bits) {
  const { mantissa, exponent } = parts(x);
  return mantissa << (exponent + bits);
}

function squareRoot(n) {
  if (n === 0n) return 0n;
  let root = 1n << (bitLength(n) / 2n + 1n);
  for (let next = (root + n / root) >> 1n; next < root; next = (root + n / root) >> 1n) root = next;
  return root;
}

/** x ± x³/3 + x⁵/5 ± ..., which is atanh x for a sign of 1 and atan x for -1. */
function oddSeries(x, sign, bits) {
  const ratio = sign * ((x * x) >> bits);
  let sum = 0n;
  for (let power = x, k = 1n; abs(power) > 1n; power = (power * ratio) >> bits, k += 2n) sum += power / k;
  return sum;
}

const ofInverse = (n, sign) => oddSeries((1n << CONSTANT_BITS) / n, sign, CONSTANT_BITS);
const PI = 16n * ofInverse(5n, -1n) - 4n * ofInverse(239n, -1n);
const LN2 = 2n * ofInverse(3n, 1n);
const pi = (bits) => PI >> (CONSTANT_BITS - bits);
const ln2 = (bits) => LN2 >> (CONSTANT_BITS - bits);

function sine(x, bits) {
  const r = x % (2n * pi(bits));
  const square = (r * r) >> bits;
  let sum = 0n;
  for (let term = r, k = 2n; term !== 0n; term = -((term * square) >> bits) / (k * (k + 1n)), k += 2n) sum += term;
  return sum;
}

const cosine = (x, bits) => sine(x + pi(bits) / 2n, bits);

function direction(y, x, bits) {
  if (x < 0n) return (y < 0n ? -pi(bits) : pi(bits)) - direction(y, -x, bits);
  // Adding its length to a vector's x halves its angle.
  let run = x;
  for (let i = 0; i < 3; i++) run += squareRoot(run * run + y * y);
  return 8n * oddSeries((y << bits) / run, -1n, bits);
}

function logarithm(x, bits) {
  const one = 1n << bits;
  const doublings = bitLength(x) - bits;
  const m = x >> doublings;
  return doublings * ln2(bits) + 2n * oddSeries(((m - one) << bits) / (m + one), 1n, bits);
}

function exponential(x, bits) {
  const r = x % ln2(bits);
  let sum = 0n;
  for (let term = 1n << bits, k = 0n; term !== 0n; term = ((term * r) >> bits) / ++k) sum += term;
  return { value: sum, bits: bits - x / ln2(bits) };
}

const otherSide = (x, bits) => squareRoot((1n << (2n * bits)) - x * x);

const TRUTH = {
  sin: (bits, x) => ({ value: sine(x, bits), bits }),
  cos: (bits, x) => ({ value: cosine(x, bits), bits }),
  tan: (bits, x) => ({ value: (sine(x, bits) << bits) / cosine(x, bits), bits }),
  asin: (bits, x) => ({ value: direction(x, otherSide(x, bits), bits), bits }),
  acos: (bits, x) => ({ value: direction(otherSide(x, bits), x, bits), bits }),
  atan: (bits, x) => ({ value: direction(x, 1n << bits, bits), bits }),
  atan2: (bits, y, x) => ({ value: direction(y, x, bits), bits }),
  exp: (bits, x) => exponential(x, bits),
  log: (bits, x) => ({ value: x === 1n << bits ? 0n : logarithm(x, bits), bits }),
  pow(bits, x, y) {
    const size = exponential((logarithm(abs(x), bits) * y) >> bits, bits);
    return x < 0n && (y >> bits) % 2n !== 0n ? { ...size, value: -size.value } : size;
  },
  hypot: (bits, ...values) => ({ value: squareRoot(values.reduce((sum, x) => sum + x * x, 0n)), bits }),
};

/** How far a finite `result` is from the true value, in units of the last place of a double of that value. */
export function errorUlps(name, args, result) {
  const spans = args.map((x) => (x === 0 ? 0 : Math.ceil(Math.abs(Math.log2(Math.abs(x))))));
  const precision = BigInt(GUARD_BITS + Math.max(...spans) + (name === "atan2" ? Math.min(...spans) : 0));
  const { value, bits } = TRUTH[name](precision, ...args.map((x) => fixed(x, precision)));
  if (value === 0n) return Math.abs(result) / Number.MIN_VALUE;
  const normalUlp = bitLength(value) - 53n;
  const ulp = normalUlp > bits - 1074n ? normalUlp : bits - 1074n;
  return Number((abs(fixed(result, bits) - value) << 20n) >> ulp) / 2 ** 20;
}
