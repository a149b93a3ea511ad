#include <stdexcept>

namespace workload
{
__attribute__((noinline)) int throw_and_catch(int value)
{
    try {
        throw std::runtime_error("expected");
    } catch (const std::runtime_error &) {
        return value + 1;
    }
}
} // namespace workload

extern "C" int count_through_exception(int value)
{
    return workload::throw_and_catch(value);
}
