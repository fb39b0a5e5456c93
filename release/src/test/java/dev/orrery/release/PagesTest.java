package dev.orrery.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What can be checked of the manual without running it. */
class PagesTest {
    @ParameterizedTest
    @MethodSource("dev.orrery.release.Page#all")
    void everyLinkLeadsToAFileAndAHeading(Page page) {
        assertThat(page.links()).allSatisfy(link -> {
            assertThat(link.target()).exists();
            if (!link.anchor().isEmpty()) {
                assertThat(Page.of(link.target()).anchors()).contains(link.anchor());
            }
        });
    }

    @Test
    void theIndexListsEveryPage() throws IOException {
        Page index = Page.of(Unpacked.PROJECT.resolve("docs/README.md"));
        List<Path> others = Page.all().stream()
                .filter(page -> !page.name().endsWith("README.md"))
                .map(Page::file)
                .toList();
        assertThat(index.links()).extracting(Page.Link::target).containsAll(others);
    }

    @Test
    void eachHeadlineFigureStandsInTheSectionThatItsRowLinksTo() {
        Pattern row = Pattern.compile("(?m)^\\| \\[.*?]\\((docs/(?:accuracy|speed)\\.md)#(.*?)\\).*? \\| (.*?) \\|");
        String readme = Page.of(Unpacked.PROJECT.resolve("README.md")).text();
        assertThat(row.matcher(readme).results()).isNotEmpty().allSatisfy(headline -> {
            String section =
                    Page.of(Unpacked.PROJECT.resolve(headline.group(1))).section(headline.group(2));
            for (String figure : headline.group(3).split(" and ", -1)) {
                assertThat(section).containsPattern("(?<![\\d.,])" + Pattern.quote(figure));
            }
        });
    }
}
