import java.io.File;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.profiles.OWL2DLProfile;

/** Print, for each file, its number of individuals and each way in which it leaves OWL 2 DL. */
public class Profile {
    public static void main(String[] files) throws Exception {
        for (String file : files) {
            var manager = OWLManager.createOWLOntologyManager();
            var ontology = manager.loadOntologyFromOntologyDocument(new File(file));
            var violations = new OWL2DLProfile().checkOntology(ontology).getViolations();
            long unparsed = ontology.getFormat().getOntologyLoaderMetaData().get()
                .getUnparsedTriples().count();
            System.out.println(ontology.individualsInSignature().count() + " " + unparsed + " "
                + violations.size() + " " + violations.stream().findFirst().orElse(null));
        }
    }
}
