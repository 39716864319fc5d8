#pragma once

#include <QByteArray>

namespace smscope {

/// What QSvgGenerator wrote, without its repetitions and with the font embedded.
QByteArray tidiedSvg(const QByteArray& svg);

} // namespace smscope
