<author lang="en"><documents>
<document><![CDATA[servo with home zag old really at &amp;]]></document>
<document><![CDATA[the good zag brekkie at a long my today with 2017]]></document>
<document><![CDATA[arvo really zig long good long 2017]]></document>
<document><![CDATA[so train friend 🎈 with again new again servo old &amp;]]></document>
<document><![CDATA[old zag arvo rain with so train 2017]]></document>
<document><![CDATA[with the zag arvo morning again really &amp;]]></document>
<document><![CDATA[a zig brekkie really really really https://example.org/p]]></document>
<document><![CDATA[home the #beta at brekkie old work the work @demo]]></document>
<document><![CDATA[night rain servo night the 🎈 the !!!]]></document>
<document><![CDATA[night night again good my zag brekkie my :)]]></document>
</documents></author>
