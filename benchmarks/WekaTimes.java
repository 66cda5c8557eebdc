import java.io.FileReader;
import java.util.Random;
import weka.classifiers.Classifier;
import weka.classifiers.Evaluation;
import weka.classifiers.meta.AdaBoostM1;
import weka.classifiers.meta.RandomSubSpace;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** Prints the seconds that WEKA takes to "fit" RS-RAB's stand-in, or to "compare" all methods. */
public class WekaTimes {
    static Classifier boosted() {
        AdaBoostM1 model = new AdaBoostM1();
        model.setClassifier(new J48());
        return model;
    }

    static Classifier subspaces(Classifier member, double rate) {
        RandomSubSpace model = new RandomSubSpace();
        model.setClassifier(member);
        model.setSubSpaceSize(rate);
        return model;
    }

    static void crossValidate(Classifier model, Instances data) throws Exception {
        new Evaluation(data).crossValidateModel(model, data, 10, new Random(1));
    }

    public static void main(String[] arguments) throws Exception {
        Instances data = new Instances(new FileReader(arguments[1]));
        data.setClassIndex(data.numAttributes() - 1);
        long start = System.nanoTime();
        if (arguments[0].equals("fit")) {
            subspaces(boosted(), 0.6).buildClassifier(data);
        } else {
            crossValidate(new J48(), data);
            crossValidate(boosted(), data);
            for (int tenths = 5; tenths <= 9; tenths++) {
                crossValidate(subspaces(new J48(), tenths / 10.0), data);
                crossValidate(subspaces(boosted(), tenths / 10.0), data);
            }
        }
        System.out.println((System.nanoTime() - start) / 1e9);
    }
}
