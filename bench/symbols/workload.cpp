// Keeps clang's parser, optimiser and code generator busy for some seconds. It is never run.
#include <regex>
#include <string>

bool matches(const std::string &text, const std::wstring &wide_text)
{
    return std::regex_search(text, std::regex("a+b")) &&
           std::regex_search(wide_text, std::wregex(L"a+b"));
}
