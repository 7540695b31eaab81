public class Halve {
    public static void main(String[] arguments) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        int low = 1, high = in.nextInt();
        while (low < high) {
            int middle = (low + high) / 2;
            System.out.println("? " + middle);
            if (in.nextInt() == 1) high = middle; else low = middle + 1;
        }
        System.out.println("! " + low);
    }
}
