<author lang="en"><documents>
<document><![CDATA[night my friend 🎈 arvo home long :(]]></document>
<document><![CDATA[my my brekkie #beta good friend :(]]></document>
<document><![CDATA[🎈 really with hurling the friend rain new @demo]]></document>
<document><![CDATA[arvo train the zig today really @demo]]></document>
<document><![CDATA[a long morning train the the toque zag train a &amp;]]></document>
<document><![CDATA[zig at a so rain arvo at !!!]]></document>
<document><![CDATA[good at really friend 🎈 servo at long new :(]]></document>
<document><![CDATA[today 🎈 today old brekkie friend new long 2017]]></document>
<document><![CDATA[good my 🎈 friend rain servo really https://example.org/p]]></document>
<document><![CDATA[night friend #alfa servo so so :)]]></document>
</documents></author>
