#include <algorithm>

#include "base/unicode.h"

namespace verbeam::unicode {
namespace {

using enum BroadClass;

struct Range {
  char32_t first, last;
  BroadClass value;
};

constexpr Range kRanges[] = {
    {0x80, 0xA0, kSpace},           {0xA1, 0xA1, kPunctuation},     {0xA2, 0xAA, kSymbol},
    {0xAB, 0xAB, kPunctuation},     {0xAC, 0xAC, kSymbol},          {0xAE, 0xB4, kSymbol},
    {0xB6, 0xB8, kPunctuation},     {0xB9, 0xBA, kSymbol},          {0xBB, 0xBB, kPunctuation},
    {0xBC, 0xBE, kSymbol},          {0xBF, 0xBF, kPunctuation},     {0xD7, 0xD7, kSymbol},
    {0xF7, 0xF7, kSymbol},          {0x37E, 0x37E, kPunctuation},   {0x387, 0x387, kPunctuation},
    {0x589, 0x58A, kPunctuation},   {0x5BE, 0x5BE, kPunctuation},   {0x60C, 0x60D, kPunctuation},
    {0x61B, 0x61F, kPunctuation},   {0x6D4, 0x6D4, kPunctuation},   {0x964, 0x965, kPunctuation},
    {0xE3F, 0xE3F, kSymbol},        {0x104A, 0x104B, kPunctuation}, {0x1361, 0x1368, kPunctuation},
    {0x17D4, 0x17D6, kPunctuation}, {0x2000, 0x200B, kSpace},       {0x200E, 0x200F, kSpace},
    {0x2010, 0x2029, kPunctuation}, {0x202A, 0x202F, kSpace},       {0x2030, 0x2031, kSymbol},
    {0x2032, 0x205E, kPunctuation}, {0x205F, 0x206F, kSpace},       {0x2070, 0x20CF, kSymbol},
    {0x2100, 0x2BFF, kSymbol},      {0x2E00, 0x2E7F, kPunctuation}, {0x3000, 0x3000, kSpace},
    {0x3001, 0x3003, kPunctuation}, {0x3008, 0x301F, kPunctuation}, {0x30FB, 0x30FB, kPunctuation},
    {0xFE10, 0xFE19, kPunctuation}, {0xFE30, 0xFE6B, kPunctuation}, {0xFEFF, 0xFEFF, kSpace},
    {0xFF01, 0xFF0F, kPunctuation}, {0xFF1A, 0xFF1F, kPunctuation}, {0xFF5B, 0xFF65, kPunctuation},
    {0x1F000, 0x1FAFF, kSymbol},
};

}  // namespace

BroadClass broad_class(char32_t c) {
  const Range* range = std::ranges::lower_bound(kRanges, c, {}, &Range::last);
  return range != std::end(kRanges) && range->first <= c ? range->value : kLetter;
}

}  // namespace verbeam::unicode
