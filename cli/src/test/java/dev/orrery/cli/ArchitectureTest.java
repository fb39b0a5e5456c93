package dev.orrery.cli;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final List<String> SERVICES = List.of("graph", "translator", "simulator", "gpu", "tracing");
    private static final String[] SERVICE_PACKAGES =
            SERVICES.stream().map(name -> "dev.orrery." + name + "..").toArray(String[]::new);
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("dev/orrery/proto/"))
            .importPackages("dev.orrery");

    @Test
    void onlyTheListOfServicesReachesIntoOne() {
        for (String service : SERVICE_PACKAGES) {
            noClasses()
                    .that()
                    .resideOutsideOfPackage(service)
                    .and()
                    .doNotHaveFullyQualifiedName("dev.orrery.cli.shell.Services")
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(service)
                    .check(CODE);
        }
    }

    @Test
    void onlyAServicesApiPackageSpeaksGrpc() {
        noClasses()
                .that()
                .resideInAnyPackage(SERVICE_PACKAGES)
                .and()
                .resideOutsideOfPackage("..api..")
                .and()
                .haveSimpleNameNotEndingWith("Service")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.grpc..", "java.sql..")
                .check(CODE);
    }

    @Test
    void theModelAndTheFormatsArePlainJava() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.orrery.model..", "dev.orrery.formats..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.grpc..", "java.sql..", "dev.orrery.kit..")
                .check(CODE);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.orrery.(**)").should().beFreeOfCycles().check(CODE);
    }

    @Test
    void packagesAreNamedForTheField() {
        noClasses()
                .should()
                .resideInAnyPackage("..util..", "..impl..", "..common..")
                .check(CODE);
    }

    /** So an older client can name a newer server's models and chips. */
    @Test
    void theCommandLineKnowsNoModelAndNoChip() {
        noClasses()
                .that()
                .resideInAPackage("dev.orrery.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.orrery.llm..", "dev.orrery.hardware..")
                .check(CODE);
    }

    /** Only the command line knows the door, and the door knows no RPC. */
    @Test
    void theWebDoorIsAClientLikeAnyOther() {
        noClasses()
                .that()
                .resideInAPackage("dev.orrery.web..")
                .should()
                .dependOnClassesThat(resideInAnyPackage(
                                "dev.orrery.llm..",
                                "dev.orrery.hardware..",
                                "dev.orrery.kit.storage..",
                                "dev.orrery.proto..")
                        .and(not(resideInAnyPackage("dev.orrery.proto.type.."))))
                .check(CODE);
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.orrery.web..", "dev.orrery.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.orrery.web..")
                .check(CODE);
    }
}
