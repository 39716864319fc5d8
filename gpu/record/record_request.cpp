#include "gpu/record/record_request.h"

namespace smscope {

Json serve_record(const Json& /*request*/, Channel& /*channel*/) {
    fail(ErrorKind::usage, "This agent cannot record programs.");
}

int record_main(const std::vector<std::string>& /*args*/) {
    fail(ErrorKind::usage, "This agent cannot record programs.");
}

} // namespace smscope
