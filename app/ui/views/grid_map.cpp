#include "app/ui/views/grid_map.h"

#include "app/paint/canvas/ink.h"
#include "app/paint/scene/labels.h"
#include "app/paint/scene/time_format.h"
#include "app/support/text.h"
#include "app/support/worker.h"
#include "app/ui/views/follower.h"
#include "app/ui/views/timeline/hover_card.h"
#include "app/ui/views/timeline/timeline_view.h"
#include "core/timeline/grid_cells.h"

#include <QComboBox>
#include <QKeyEvent>

#include <cmath>

namespace smscope {
namespace {

enum class CellColor { sm, start, duration };

struct MapRequest {
    TimelinePtr timeline;
    LaunchIndex launch = 0;
    CellColor color = CellColor::sm;
    std::optional<TimeRange> range; ///< Blocks not resident in it are paled.
    QSize room;
    const Theme* theme = nullptr;

    bool operator==(const MapRequest&) const = default;
};

struct MapPicture {
    MapRequest request;
    GridCells cells;
    QImage image; ///< A pixel a cell.
    Ticks least = INT64_MAX;
    Ticks most = INT64_MIN;
};

Ticks cellValue(const Block& block, CellColor color) {
    switch (color) {
    case CellColor::sm:
        return block.sm;
    case CellColor::start:
        return block.start;
    case CellColor::duration:
        break;
    }
    return block.end - block.start;
}

MapPicture drawMap(const MapRequest& request) {
    MapPicture picture{request};
    if (!request.timeline || request.timeline->blocks(request.launch).empty()) {
        return picture;
    }
    const std::span<const Block> blocks = request.timeline->blocks(request.launch);
    const auto valueOf = [&](const Block& block) { return cellValue(block, request.color); };
    for (const Block& block : blocks) {
        picture.least = std::min(picture.least, valueOf(block));
        picture.most = std::max(picture.most, valueOf(block));
    }
    const Theme& theme = *request.theme;
    const auto spread = static_cast<double>(std::max<Ticks>(picture.most - picture.least, 1));
    picture.cells = GridCells(blocks, request.timeline->trace().launches[request.launch].grid,
                              request.room.width(), request.room.height());
    picture.image = QImage(picture.cells.columns(), picture.cells.rows(), QImage::Format_RGB32);
    picture.image.fill(theme.background);
    for (int y = 0; y < picture.image.height(); ++y) {
        for (int x = 0; x < picture.image.width(); ++x) {
            if (const auto position = picture.cells.block_at({x, y})) {
                const Block& block = blocks[*position];
                const QColor color =
                    theme.rampColor(static_cast<double>(valueOf(block) - picture.least) / spread);
                const bool outside =
                    request.range && (block.end <= request.range->start || block.start >= request.range->end);
                picture.image.setPixel(x, y, (outside ? theme.tint(color, 0.2) : color).rgb());
            }
        }
    }
    return picture;
}

class MapCanvas : public QWidget {
public:
    MapCanvas(TimelineView* view, QWidget* parent) : QWidget(parent), m_view(*view) {
        setObjectName("gridCanvas");
        setAccessibleName(tr("Map of the grid"));
        setFocusPolicy(Qt::StrongFocus);
        setMouseTracking(true);
        setMinimumSize(200, 110);
        m_color->setObjectName("gridColor");
        m_color->setAccessibleName(tr("Colour the grid by"));
        m_color->setFont(uiFont(12));
        m_color->addItems({tr("By SM"), tr("By start"), tr("By duration")});
        m_color->adjustSize();
        connect(m_color, &QComboBox::currentIndexChanged, this, [this] { refresh(); });
    }

    [[nodiscard]] QSize sizeHint() const override { return {420, 170}; }

    void refresh() {
        const Scene& scene = m_view.scene();
        const std::optional<LaunchIndex> launch = launchInFocus(scene);
        const MapRequest wanted{.timeline = launch ? scene.timeline : nullptr,
                                .launch = launch.value_or(0),
                                .color = static_cast<CellColor>(m_color->currentIndex()),
                                .range = scene.selection.range,
                                .room = room().size().expandedTo({1, 1}),
                                .theme = &currentTheme()};
        if (wanted != m_wanted) {
            m_wanted = wanted;
            m_color->setItemText(0,
                                 tr("By %1").arg(scene.timeline ? toQt(wordsOf(*scene.timeline).sm) : "SM"));
            const auto draw = [wanted](const Progress&) { return drawMap(wanted); };
            const auto show = [this](MapPicture picture) {
                m_picture = std::move(picture);
                update();
            };
            m_worker.supersede({{}, draw, show});
        }
        update();
    }

protected:
    void resizeEvent(QResizeEvent* /*event*/) override {
        m_color->move(width() - m_color->width() - 8, 4);
        if (isVisible()) {
            refresh();
        }
    }

    void mouseMoveEvent(QMouseEvent* event) override {
        m_hover = event->position();
        update();
    }

    void leaveEvent(QEvent* /*event*/) override {
        m_hover.reset();
        update();
    }

    void mousePressEvent(QMouseEvent* event) override { choose(cellAt(event->position())); }

    void keyPressEvent(QKeyEvent* event) override {
        const int across = arrowStep(*event).x();
        const int down = arrowStep(*event).y();
        if (across == 0 && down == 0) {
            event->ignore();
        } else if (const auto from = selectedCell(); !from) {
            choose({});
        } else if (!choose({from->column + across, from->row + down})) {
            choose({from->column + 2 * across, from->row + 2 * down}); // Over the gap between slices.
        }
    }

    void paintEvent(QPaintEvent* /*event*/) override {
        const Theme& theme = currentTheme();
        QPainter painter(this);
        const Ink ink(painter, 12);
        ink.fill(rect(), theme.background);
        if (m_picture.image.isNull()) {
            ink.text(rect(), Qt::AlignHCenter, m_worker.busy() ? QString() : noBlocksMessage(m_view.scene()),
                     theme.mutedText);
            return;
        }
        const MapRequest& shown = m_picture.request;
        const Scene scene{.timeline = shown.timeline, .options = m_view.options()};
        ink.text(QRectF(10, 4, m_color->x() - 18, m_color->height()), Qt::AlignLeft,
                 tr("Grid of %1").arg(launchCaption(shown.timeline->trace(), shown.launch)), theme.text,
                 Ink::strong, Qt::ElideMiddle);
        const QRectF map =
            cellRect({}) | cellRect({m_picture.cells.columns() - 1, m_picture.cells.rows() - 1});
        painter.drawImage(map, m_picture.image);
        if (const QSizeF cell = cellSize(); std::min(cell.width(), cell.height()) >= 6) {
            for (int x = 1; x < m_picture.cells.columns(); ++x) {
                ink.fill({cellRect({x, 0}).topLeft(), QSizeF(1, map.height())}, theme.background);
            }
            for (int y = 1; y < m_picture.cells.rows(); ++y) {
                ink.fill({cellRect({0, y}).topLeft(), QSizeF(map.width(), 1)}, theme.background);
            }
        }
        paintKey(ink, scene);
        if (const auto cell = selectedCell()) {
            ink.frame(cellRect(*cell), theme.background, 3);
            ink.frame(cellRect(*cell), theme.text, 2);
        }
        if (const auto position = m_hover ? m_picture.cells.block_at(cellAt(*m_hover)) : std::nullopt) {
            paintHoverCard(painter, theme, describeBlock(scene, {shown.launch, *position}), *m_hover, rect());
        }
    }

private:
    [[nodiscard]] QRect room() const { return rect().adjusted(10, m_color->height() + 10, -10, -24); }

    /// Whole pixels where cells can be told apart, so that all are alike, and never far from square.
    [[nodiscard]] QSizeF cellSize() const {
        const auto fit = [](double room, int cells) {
            const double size = std::min(room / std::max(cells, 1), 32.0);
            return size < 4 ? size : std::floor(size);
        };
        const double width = fit(room().width(), m_picture.cells.columns());
        const double height = fit(room().height(), m_picture.cells.rows());
        return {std::min(width, 4 * height), std::min(height, 4 * width)};
    }

    [[nodiscard]] QRectF cellRect(GridCells::Cell cell) const {
        const QSizeF size = cellSize();
        return {QPointF(room().left() + cell.column * size.width(), room().top() + cell.row * size.height()),
                size};
    }

    [[nodiscard]] GridCells::Cell cellAt(QPointF point) const {
        const QRectF first = cellRect({});
        return {qFloor((point.x() - first.left()) / first.width()),
                qFloor((point.y() - first.top()) / first.height())};
    }

    [[nodiscard]] bool isCurrent() const {
        return !m_picture.image.isNull() && m_picture.request.timeline == m_view.scene().timeline;
    }

    [[nodiscard]] std::optional<GridCells::Cell> selectedCell() const {
        const auto ref = m_view.selection().block();
        if (!ref || !isCurrent() || ref->launch != m_picture.request.launch) {
            return std::nullopt;
        }
        return m_picture.cells.cell_of(m_picture.request.timeline->block(*ref).index);
    }

    bool choose(GridCells::Cell cell) {
        const auto position = isCurrent() ? m_picture.cells.block_at(cell) : std::nullopt;
        if (position) {
            m_view.select(Selection::of({m_picture.request.launch, *position}));
            m_view.revealSelection();
        }
        return position.has_value();
    }

    /// The colour scale, and how the cells are laid out.
    void paintKey(const Ink& ink, const Scene& scene) const {
        constexpr int rampWidth = 64;
        const Theme& theme = currentTheme();
        const LaunchTrace& launch = scene.timeline->trace().launches[m_picture.request.launch];
        const auto label = [&](Ticks value) {
            if (m_picture.request.color == CellColor::sm) {
                return smLabel(*scene.timeline, launch.device, static_cast<int>(value));
            }
            const double resolution = static_cast<double>(m_picture.most - m_picture.least) / 100;
            return TimeFormat(scene).instant(static_cast<double>(value), resolution);
        };
        QRectF line(10, height() - 21, width() - 20, 18);
        const auto write = [&](const QString& text) {
            line = ink.lead(line, text, theme.mutedText, Ink::small);
            line.setLeft(std::round(line.left() + 5));
        };
        write(label(m_picture.least));
        for (int x = 0; x < rampWidth; ++x) {
            ink.fill({line.left() + x, line.top() + 4, 1, 10}, theme.rampColor(x / (rampWidth - 1.0)));
        }
        line.setLeft(line.left() + rampWidth + 5);
        write(label(m_picture.most));

        ink.text(line.adjusted(8, 0, 0, 0), Qt::AlignRight, layoutText(launch), theme.mutedText, Ink::small);
    }

    [[nodiscard]] QString layoutText(const LaunchTrace& launch) const {
        const GridCells& cells = m_picture.cells;
        QString text = tr("x across, y down");
        if (cells.wrap() > 0) {
            text = tr("%1 a line").arg(countText(cells.wrap()));
        } else if (launch.grid->z > 1) {
            text += tr(", a tile per z");
        }
        if (cells.blocks_per_cell() > 1) {
            text += tr("; each cell is the longest of %1").arg(countText(cells.blocks_per_cell()));
        }
        return text;
    }

    TimelineView& m_view;
    QComboBox* m_color = new QComboBox(this);
    MapRequest m_wanted;
    MapPicture m_picture;
    std::optional<QPointF> m_hover;
    Worker m_worker;
};

} // namespace

GridMap::GridMap(TimelineView* view, QWidget* parent) : QWidget(parent) {
    auto* canvas = new MapCanvas(view, this);
    fillWithFollower(this, canvas, view, [canvas] { canvas->refresh(); });
}

} // namespace smscope
